/* The Unified Markov Binary format, version 1. */
#include <inttypes.h>
#include <stdio.h>

#include "formats/checker.h"
#include "formats/umb_archive.h"

typedef struct {
  UmbArchive archive;
  Explicit *x;
  Error *error;
  int64_t counts[PLACES], action_count;
  UmbType probability_type, rate_type;
  UmbArray first_choice, first_branch, target, probability, exit_rate;
  UmbArray action, first_letter, letters;
} Umb;

static const UmbType INDEX = {UMB_UINT, 64};
static const char *const PLACE_NAMES[PLACES] = {"states", "choices", "branches"};

static const char *text_of(yajl_val object, const char *key, const char *otherwise) {
  yajl_val text = umb_field(object, key, yajl_t_string);
  return text ? text->u.string : otherwise;
}

/* One that is left out is 0. */
static Status read_count(Umb *u, yajl_val object, const char *key, int64_t most, int64_t *count) {
  yajl_val number = umb_field(object, key, yajl_t_any);
  *count = YAJL_IS_INTEGER(number) ? number->u.number.i : number ? -1 : 0;
  if (*count < 0 || *count > most)
    return fail(u->error, "in index.json, \"%s\" must be a whole number from 0 to %" PRId64, key,
                most);
  return STATUS_OK;
}

static Status read_kind(Umb *u, yajl_val system) {
  const char *time = text_of(system, "time", "");
  int64_t players = 0, observations = 0;
  TRY(read_count(u, system, "#players", INT32_MAX, &players));
  TRY(read_count(u, system, "#observations", MOST_BRANCHES, &observations));
  if (strcmp(time, "urgent-stochastic") == 0)
    return fail(u->error, NO_AUTOMATA);
  if (players > 1)
    return fail(u->error, "it is a game of %" PRId64 " players, which Bellman does not solve",
                players);
  u->x->is_chain = players == 0;
  u->x->has_observations = observations > 0;
  u->x->continuous = strcmp(time, "stochastic") == 0;
  if (!u->x->continuous && strcmp(time, "discrete") != 0)
    return fail(u->error, "in index.json, \"time\" must be discrete or stochastic");
  if (u->x->continuous)
    TRY(umb_type(system, "exit-rate-type", &u->rate_type, u->error));
  return umb_type(system, "branch-probability-type", &u->probability_type, u->error);
}

static Status read_index(Umb *u) {
  yajl_val system = umb_field(u->archive.index, "transition-system", yajl_t_object);
  int64_t version = 0;
  TRY(read_count(u, u->archive.index, "format-version", INT32_MAX, &version));
  if (version != 1)
    return fail(u->error, "it is in version %" PRId64 " of UMB, and Bellman reads version 1",
                version);
  TRY(read_kind(u, system));
  TRY(read_count(u, system, "#states", LABELS_LIMIT, &u->counts[ON_STATES]));
  TRY(read_count(u, system, "#choices", LABELS_LIMIT, &u->counts[ON_CHOICES]));
  TRY(read_count(u, system, "#branches", MOST_BRANCHES, &u->counts[ON_BRANCHES]));
  u->x->states = (int32_t)u->counts[ON_STATES];
  return read_count(u, system, "#choice-actions", LABELS_LIMIT, &u->action_count);
}

/* Without offsets, item i owns position i. */
static int64_t offset_at(UmbArray offsets, int64_t item) {
  return offsets.bytes ? (int64_t)umb_unsigned(offsets, item) : item;
}

static Status check_offsets(Umb *u, const char *name, UmbArray offsets, int64_t items,
                            int64_t owned) {
  bool rise = offset_at(offsets, 0) == 0 && offset_at(offsets, items) == owned;
  for (int64_t i = 0; rise && offsets.bytes && i < items; i++)
    rise = offset_at(offsets, i) <= offset_at(offsets, i + 1);
  if (!rise)
    return fail(u->error, "%s is missing, or does not rise from 0 to %" PRId64, name, owned);
  return STATUS_OK;
}

static Status find_offsets(Umb *u, const char *name, int64_t items, int64_t owned,
                           UmbArray *offsets) {
  TRY(umb_array(&u->archive, name, INDEX, items + 1, offsets, u->error));
  return check_offsets(u, name, *offsets, items, owned);
}

static Status find_actions(Umb *u) {
  const char *mapping = "actions/choices/string-mapping.bin",
             *strings = "actions/choices/strings.bin";
  TRY(umb_array(&u->archive, "actions/choices/values.bin", (UmbType){UMB_UINT, 32},
                u->counts[ON_CHOICES], &u->action, u->error));
  TRY(umb_array(&u->archive, mapping, INDEX, u->action_count + 1, &u->first_letter, u->error));
  if (!u->first_letter.bytes)
    return STATUS_OK;
  int64_t letters = offset_at(u->first_letter, u->action_count);
  TRY(check_offsets(u, mapping, u->first_letter, u->action_count, letters));
  TRY(umb_array(&u->archive, strings, (UmbType){UMB_UINT, 8}, letters, &u->letters, u->error));
  return u->letters.bytes ? STATUS_OK : fail(u->error, "%s is missing", strings);
}

/* The probabilities vouch for the count of branches, and that with the offsets for the others. */
static Status find_arrays(Umb *u) {
  const int64_t *counts = u->counts;
  const UmbArchive *archive = &u->archive;
  TRY(umb_array(archive, "branch-to-probability.bin", u->probability_type, counts[ON_BRANCHES],
                &u->probability, u->error));
  if (!u->probability.bytes)
    return fail(u->error, "branch-to-probability.bin is missing");
  TRY(umb_array(archive, "branch-to-target.bin", INDEX, counts[ON_BRANCHES], &u->target, u->error));
  if (!u->target.bytes && counts[ON_STATES] > 1)
    return fail(u->error, "branch-to-target.bin is missing");
  TRY(find_offsets(u, "choice-to-branches.bin", counts[ON_CHOICES], counts[ON_BRANCHES],
                   &u->first_branch));
  TRY(find_offsets(u, "state-to-choices.bin", counts[ON_STATES], counts[ON_CHOICES],
                   &u->first_choice));
  if (u->x->continuous)
    TRY(umb_array(archive, "state-to-exit-rate.bin", u->rate_type, counts[ON_STATES], &u->exit_rate,
                  u->error));
  return u->action_count > 0 ? find_actions(u) : STATUS_OK;
}

static Status name_choice(Umb *u, int64_t choice) {
  if (u->action_count == 0)
    return explicit_name_choice(u->x, word_of(""), u->error);
  int64_t action = (int64_t)umb_unsigned(u->action, choice);
  if (action >= u->action_count)
    return fail(u->error, "choice %" PRId64 " has an action past the last", choice);
  if (!u->letters.bytes)
    return explicit_name_choice(u->x, word_of(number_text((double)action).text), u->error);
  int64_t first = offset_at(u->first_letter, action), end = offset_at(u->first_letter, action + 1);
  Word name = {(const char *)u->letters.bytes + first, (size_t)(end - first)};
  return explicit_name_choice(u->x, name, u->error);
}

/* The listing holds all that comes before this branch. */
static void discard_before(const Umb *u, int32_t state, int64_t choice, int64_t branch) {
  umb_discard(u->first_choice, state);
  umb_discard(u->exit_rate, state);
  umb_discard(u->first_branch, choice);
  umb_discard(u->action, choice);
  umb_discard(u->target, branch);
  umb_discard(u->probability, branch);
}

static Status add_branches(Umb *u, int32_t state, int64_t choice) {
  double rate = u->x->continuous ? umb_number(u->exit_rate, state) : 1;
  int64_t end = offset_at(u->first_branch, choice + 1);
  for (int64_t branch = offset_at(u->first_branch, choice); branch < end; branch++) {
    if (branch % DISCARD_EVERY == 0)
      discard_before(u, state, choice, branch);
    uint64_t target = umb_unsigned(u->target, branch);
    if (target >= (uint64_t)u->x->states)
      return fail(u->error, "state %d leads to state %" PRIu64 ", which is past the last", state,
                  target);
    TRY(explicit_add_branch(u->x, (int32_t)target, rate * umb_number(u->probability, branch),
                            u->error));
  }
  return STATUS_OK;
}

static Status add_state(Umb *u, int32_t state) {
  int64_t first = offset_at(u->first_choice, state), end = offset_at(u->first_choice, state + 1);
  if (u->x->is_chain && end - first > 1)
    return fail(u->error, "state %d has several choices, but there is no player to make them",
                state);
  for (int64_t choice = first; choice < end; choice++) {
    TRY(explicit_add_choice(u->x, state, (int32_t)(choice - first), 0, u->error));
    TRY(name_choice(u, choice));
    TRY(add_branches(u, state, choice));
  }
  return STATUS_OK;
}

static Status add_states(Umb *u) {
  UmbArray initial;
  TRY(umb_array(&u->archive, "state-is-initial.bin", (UmbType){UMB_BOOL, 1}, u->x->states, &initial,
                u->error));
  for (int32_t state = 0; state < u->x->states; state++) {
    TRY(add_state(u, state));
    if (umb_number(initial, state) != 0)
      TRY(explicit_add_initial(u->x, state, u->error));
  }
  return STATUS_OK;
}

static Status read_amounts(Umb *u, const char *folder, UmbType type, Place place,
                           Quantity *quantity) {
  char name[2 * LONGEST_NAME];
  (void)snprintf(name, sizeof name, "%s/%s/values.bin", folder, PLACE_NAMES[place]);
  UmbArray values;
  TRY(umb_array(&u->archive, name, type, u->counts[place], &values, u->error));
  for (int64_t i = 0; values.bytes && i < u->counts[place]; i++) {
    if (i % DISCARD_EVERY == 0)
      umb_discard(values, i);
    double amount = umb_number(values, i);
    if (!isfinite(amount))
      return fail(u->error, "in %.200s, value %" PRId64 " is not finite", name, i);
    TRY(amount_set(&quantity->on[place], i, amount, u->error));
  }
  return STATUS_OK;
}

static Status read_annotation(Umb *u, const char *group, const char *identifier,
                              yajl_val described) {
  bool is_label = strcmp(group, "aps") == 0;
  Word name = word_of(text_of(described, "alias", identifier));
  if (explicit_find(u->x, name, is_label))
    return fail(u->error, "two of its %s are called %.*s", is_label ? "labels" : "reward sets",
                WORD(name));
  if (umb_field(described, "probability-type", yajl_t_any))
    return fail(u->error, "%.*s has random values, which Bellman does not read", WORD(name));
  UmbType type = {0};
  Quantity *quantity = NULL;
  char folder[LONGEST_NAME];
  (void)snprintf(folder, sizeof folder, "annotations/%s/%s", group, identifier);
  TRY(umb_type(described, "type", &type, u->error));
  TRY(explicit_quantity(u->x, name, is_label, &quantity, u->error));
  for (Place place = ON_STATES; place < (is_label ? ON_CHOICES : PLACES); place++)
    TRY(read_amounts(u, folder, type, place, quantity));
  return STATUS_OK;
}

static Status read_annotations(Umb *u, const char *group) {
  yajl_val all =
      umb_field(umb_field(u->archive.index, "annotations", yajl_t_object), group, yajl_t_object);
  for (size_t i = 0; all && i < all->u.object.len; i++) {
    const char *identifier = all->u.object.keys[i];
    if (umb_field(all, identifier, yajl_t_any) != all->u.object.values[i])
      return fail(u->error, "in index.json, \"%.200s\" is given twice", identifier);
    TRY(read_annotation(u, group, identifier, all->u.object.values[i]));
  }
  return STATUS_OK;
}

static Status read_model(Umb *u, const char *path, const Host *host) {
  TRY(read_index(u));
  TRY(umb_load(path, host, &u->archive, u->error));
  TRY(find_arrays(u));
  TRY(add_states(u));
  TRY(read_annotations(u, "rewards"));
  return read_annotations(u, "aps");
}

Status umb_read(const char *path, const Host *host, Explicit *x, bool *found, Error *error) {
  Umb u = {.x = x, .error = error};
  Status status = umb_open(path, host, &u.archive, error);
  *found = u.archive.index != NULL;
  if (status == STATUS_OK && *found)
    status = read_model(&u, path, host);
  umb_release(&u.archive);
  return status;
}
