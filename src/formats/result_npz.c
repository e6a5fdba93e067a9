/* A result as an archive of the columns in saved.h. With a horizon they are cut into parts of whole
 * stages, so that no more than a part is held while it is written. */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "formats/cell.h"
#include "formats/explicit.h"
#include "formats/label_sets.h"
#include "formats/literal.h"
#include "formats/number.h"
#include "formats/result.h"

enum { PART_ITEMS = 1 << 20, LONGEST_ARRAY_NAME = 64 };

static const struct {
  const char *name;
  NpyType type;
} COLUMNS[SAVED_COLUMNS] = {
    {"steps_left", NPY_INT64},       {"values", NPY_DOUBLE},          {"bias", NPY_DOUBLE},
    {"policy", NPY_INT32},           {"mix_end", NPY_INT64},          {"mix_action", NPY_INT32},
    {"mix_probability", NPY_DOUBLE}, {"toss_probability", NPY_DOUBLE}};

static void *extend(Saved *saved, SavedColumn column, int64_t count) {
  return series_extend(&saved->column[column], count, (size_t)npy_size(COLUMNS[column].type));
}

static Status hold(ResultWriter *w, SavedColumn column, const void *items, int64_t count) {
  void *room = extend(&w->held, column, count);
  if (!room)
    return fail_no_memory(w->error);
  memcpy(room, items, (size_t)(count * npy_size(COLUMNS[column].type)));
  return STATUS_OK;
}

/* A number is a double, and anything else is its text. */
static Status write_fact(const ResultWriter *w, const char *name, Key value) {
  char text[LABEL_ROOM];
  const uint8_t *at = value.bytes;
  Token token = key_read(&at);
  double number = token.kind == TOKEN_INTEGER ? (double)token.integer : token.number;
  if (token.kind == TOKEN_INTEGER || token.kind == TOKEN_FLOAT)
    return npz_put_array(&w->npz, name, NPY_DOUBLE, &number, 1);
  return npz_put_array(&w->npz, name, NPY_BYTE, text,
                       (int64_t)key_format(value, text, sizeof text));
}

static Status begin(ResultWriter *w, const Labels *states) {
  w->npz = (NpzWriter){.host = w->host, .error = w->error};
  TRY(npz_begin(&w->npz, w->file));
  TRY(npz_put_array(&w->npz, "bellman_result", NPY_INT64, &(int64_t){RESULT_VERSION}, 1));
  for (const uint8_t *at = w->facts.bytes + 1; *at != TOKEN_END;) {
    char name[LONGEST_ARRAY_NAME];
    Token token = key_read(&at);
    (void)snprintf(name, sizeof name, "%.*s", (int)token.length, token.string);
    TRY(write_fact(w, name, key_read_value(&at)));
  }
  if (!(w->held.actions = labels_new()))
    return fail_no_memory(w->error);
  return npz_put_labels(&w->npz, "states", states);
}

/* Each step of a horizon may have a model of its own. */
static Status take_actions(ResultWriter *w, Labels *actions) {
  if (!actions || actions == w->model_actions)
    return STATUS_OK;
  labels_release(w->model_actions);
  memory_free(w->code_of);
  w->model_actions = labels_retain(actions);
  w->code_of = memory_zeros(labels_count(actions), sizeof *w->code_of);
  return w->code_of ? STATUS_OK : fail_no_memory(w->error);
}

__attribute__((noinline)) static Status list_action(const ResultWriter *w, int32_t action) {
  KeyBuffer buffer;
  Key key = labels_key(w->model_actions, action, &buffer);
  w->code_of[action] = labels_intern(w->held.actions, key) + 1;
  return w->code_of[action] > 0 ? STATUS_OK : fail_no_memory(w->error);
}

static inline Status code_action(const ResultWriter *w, int32_t action, int32_t *code) {
  if (w->code_of[action] == 0)
    TRY(list_action(w, action));
  *code = w->code_of[action] - 1;
  return STATUS_OK;
}

static Status hold_mix(ResultWriter *w, const ResultStage *stage, int32_t state, int32_t *code) {
  const Transitions *t = stage->model->transitions;
  const double *weight = stage->policy.weight + t->first_pair[state];
  for (int32_t position = 0; position < pair_count(t, state); position++) {
    if (weight[position] == 0)
      continue;
    TRY(code_action(w, model_action(stage->model, state, position), code));
    TRY(hold(w, SAVED_MIX_ACTION, code, 1));
    TRY(hold(w, SAVED_MIX_PROBABILITY, weight + position, 1));
    w->mix_entries++;
  }
  if (w->mixes == LABELS_LIMIT)
    return fail(w->error, "the result has more than the limit of %d mixes", LABELS_LIMIT);
  *code = FIRST_MIX - (int32_t)w->mixes++;
  return hold(w, SAVED_MIX_END, &w->mix_entries, 1);
}

static Status hold_policy(ResultWriter *w, const ResultStage *stage) {
  int32_t states = stage->model->transitions->states;
  int32_t *code = extend(&w->held, SAVED_POLICY, states);
  if (!code)
    return fail_no_memory(w->error);
  TRY(take_actions(w, stage->model->names->actions));
  for (int32_t state = 0; state < states; state++) {
    if (!stage_acts(stage, state))
      code[state] = NO_ACTION;
    else if (stage->policy.weight)
      TRY(hold_mix(w, stage, state, code + state));
    else
      TRY(code_action(w, model_action(stage->model, state, stage->policy.choice[state]),
                      code + state));
  }
  return STATUS_OK;
}

/* `part` is -1 for columns that are whole. */
static Status write_held(ResultWriter *w, int64_t part) {
  for (SavedColumn i = 0; i < SAVED_COLUMNS; i++) {
    Series *column = &w->held.column[i];
    char name[LONGEST_ARRAY_NAME];
    (void)snprintf(name, sizeof name, "%s/%" PRId64, COLUMNS[i].name, part);
    if (column->count > 0)
      TRY(npz_put_array(&w->npz, part < 0 ? COLUMNS[i].name : name, COLUMNS[i].type, column->items,
                        column->count));
    column->count = 0;
  }
  return STATUS_OK;
}

static Status put_whole(ResultWriter *w, const ResultStage *stage) {
  int32_t states = stage->model->transitions->states;
  TRY(npz_put_array(&w->npz, COLUMNS[SAVED_VALUES].name, NPY_DOUBLE, stage->values, states));
  if (stage->bias)
    TRY(npz_put_array(&w->npz, COLUMNS[SAVED_BIAS].name, NPY_DOUBLE, stage->bias, states));
  return write_held(w, -1);
}

/* Both sides go in the same arrays, which are whole. */
static Status put_side(ResultWriter *w, const ResultStage *stage) {
  int32_t states = stage->model->transitions->states;
  TRY(hold(w, SAVED_TOSS, &stage->side.probability, 1));
  TRY(hold(w, SAVED_VALUES, stage->values, states));
  if (stage->bias)
    TRY(hold(w, SAVED_BIAS, stage->bias, states));
  return stage->side.number == 2 ? write_held(w, -1) : STATUS_OK;
}

Status result_npz_put(ResultWriter *w, const ResultStage *stage) {
  if (w->stages == 0)
    TRY(begin(w, stage->model->names->states));
  TRY(hold_policy(w, stage));
  if (stage->steps_left == NO_HORIZON)
    return (stage->side.number > 0 ? put_side : put_whole)(w, stage);
  TRY(hold(w, SAVED_STEPS_LEFT, &stage->steps_left, 1));
  TRY(hold(w, SAVED_VALUES, stage->values, stage->model->transitions->states));
  const Series *c = w->held.column;
  bool full = c[SAVED_VALUES].count + c[SAVED_MIX_ACTION].count >= PART_ITEMS;
  return full ? write_held(w, w->parts++) : STATUS_OK;
}

Status result_npz_end(ResultWriter *w) {
  TRY(write_held(w, w->parts));
  TRY(npz_put_labels(&w->npz, "actions", w->held.actions));
  return npz_finish(&w->npz);
}

void result_writer_release(ResultWriter *w) {
  npz_release(&w->npz);
  saved_release(&w->held);
  labels_release(w->model_actions);
  memory_free(w->code_of);
}

typedef struct {
  Members *members;
  Member member;
  Saved *saved;
  int64_t parts[SAVED_COLUMNS]; /* the least number that a column's next part may have */
  Error *error;
} Reader;

/* Whether the member is this array. With `part`, it may be a part of it. */
static bool member_is(const Reader *r, const char *array, int64_t *part) {
  size_t length = strlen(array);
  if (strncmp(r->member.name, array, length) != 0)
    return false;
  const char *at = r->member.name + length;
  if (part && *at == '/')
    at = read_digits(at + 1, at + strlen(at), part);
  return at && strcmp(at, ".npy") == 0;
}

static Status read_column(Reader *r, SavedColumn column, int64_t part) {
  NpyArray array;
  if (part < r->parts[column])
    return fail(r->error, "it is damaged: %.200s is out of order", r->member.name);
  r->parts[column] = part + 1;
  TRY(npy_begin(r->members, r->member, &array, r->error));
  if (array.dimensions != 1)
    return fail(r->error, "it is damaged: %.200s is not a vector", r->member.name);
  TRY(check_room(array.count * npy_size(COLUMNS[column].type), r->error));
  void *items = extend(r->saved, column, array.count);
  return items ? npy_take(r->members, &array, COLUMNS[column].type, items, array.count, r->error)
               : fail_no_memory(r->error);
}

static Status read_names(const Reader *r, Labels **labels) {
  NpyArray text;
  if (*labels)
    return fail(r->error, "it is damaged: it has %.200s twice", r->member.name);
  Status status = npy_read(r->members, r->member, NPY_BYTE, &text, r->error);
  if (status == STATUS_OK)
    status = read_label_set(text.items, (const char *)text.items + text.count, labels, r->error);
  memory_free(text.items);
  return status;
}

/* Leaves the key empty for an array that is no fact, as one that a user added may be. */
static Status read_fact(const Reader *r, KeyBuffer *value) {
  NpyArray array;
  char text[KEY_CAPACITY];
  double number = NAN;
  key_clear(value);
  Status status = npy_begin(r->members, r->member, &array, r->error);
  if (status != STATUS_OK || array.count > KEY_CAPACITY)
    return status == STATUS_INVALID ? STATUS_OK : status;
  if (array.layout.kind == 'u' && array.layout.size == 1) {
    TRY(npy_take(r->members, &array, NPY_BYTE, text, array.count, r->error));
    if (read_literal(text, text + array.count, value) != text + array.count)
      key_clear(value);
  } else if (array.count == 1 && !array.layout.letters) {
    TRY(npy_take(r->members, &array, NPY_DOUBLE, &number, 1, r->error));
  }
  if (!isnan(number))
    key_put_number(value, number);
  return STATUS_OK;
}

static Status read_member(Reader *r, bool *has_version) {
  for (SavedColumn column = 0; column < SAVED_COLUMNS; column++) {
    int64_t part = 0;
    if (member_is(r, COLUMNS[column].name, &part))
      return read_column(r, column, part);
  }
  if (member_is(r, "states", NULL) || member_is(r, "actions", NULL))
    return read_names(r, *r->member.name == 's' ? &r->saved->states : &r->saved->actions);
  KeyBuffer name, value;
  TRY(read_fact(r, &value));
  key_clear(&name);
  key_put_string(&name, r->member.name, strcspn(r->member.name, "."));
  if (value.size == 0 || name.overflowed)
    return STATUS_OK;
  Token version = key_read(&(const uint8_t *){value.bytes});
  if (member_is(r, "bellman_result", NULL))
    *has_version = version.kind == TOKEN_INTEGER && version.integer == RESULT_VERSION;
  else
    saved_add_fact(r->saved, key_of(&name), key_of(&value));
  return STATUS_OK;
}

static Status read_members(Reader *r) {
  for (bool has_version = false;;) {
    TRY(members_next(r->members, &r->member, r->error));
    if (r->member.name)
      TRY(read_member(r, &has_version));
    if (!has_version && (!r->member.name || member_is(r, "bellman_result", NULL)))
      return fail(r->error,
                  "it is not a result in version %d of the store, which this Bellman reads",
                  RESULT_VERSION);
    if (!r->member.name)
      return saved_verify(r->saved, r->error);
  }
}

Status result_npz_read(const ResultFile *file, Saved *saved, Error *error) {
  Reader reader = {.saved = saved, .error = error};
  TRY(members_open(file->path, &file->host, &reader.members, error));
  Status status = read_members(&reader);
  members_close(reader.members);
  return status;
}
