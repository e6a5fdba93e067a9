/* Entries stay where they were added. Those of a state are chained, and then those of a pair. A
 * chain goes on to the neighbour where it can, and else by a jump, which is 0 at its end. So a
 * table that is in order writes no jump, and they take no memory. */
#include "model/entries.h"

#include "base/memory.h"

enum { NONE = -1 };

bool entries_reserve(Entries *e, int64_t more) {
  return e->count + more <= e->capacity ||
         (memory_reserve(&e->items, &e->capacity, e->count + more, sizeof(Entry)) &&
          memory_resize(&e->measured, e->capacity * e->measure_count, sizeof(double)));
}

bool entries_add(Entries *entries, Entry entry) {
  if (!entries_reserve(entries, 1))
    return false;
  entries->items[entries->count++] = entry;
  return true;
}

static int64_t *empty_chains(int32_t count) {
  int64_t *chains = memory_array(count, sizeof *chains);
  for (int32_t i = 0; chains && i < count; i++)
    chains[i] = NONE;
  return chains;
}

bool entries_fork(const Entries *entries, Entries *fork) {
  *fork = *entries;
  fork->first_of_action = empty_chains(fork->indexed_actions);
  fork->last_of_action = empty_chains(fork->indexed_actions);
  fork->actions = memory_array(fork->indexed_actions, sizeof *fork->actions);
  return fork->first_of_action && fork->last_of_action && fork->actions;
}

void entries_release_fork(Entries *fork) {
  memory_free(fork->first_of_action);
  memory_free(fork->last_of_action);
  memory_free(fork->actions);
}

bool entries_index(Entries *e, int32_t states, int32_t actions) {
  e->indexed_actions = actions;
  e->jumps = memory_zeros(e->count, sizeof *e->jumps);
  if (!e->jumps || !(e->first_of_state = empty_chains(states)) || !entries_fork(e, e))
    return false;
  for (int64_t i = e->count - 1; i >= 0; i--) {
    int64_t *first = &e->first_of_state[e->items[i].state];
    if (*first > i + 1)
      e->jumps[i] = *first;
    *first = i;
  }
  return true;
}

/* Gives the following entry of the same state, and clears any jump to it. */
static inline int64_t unchain(Entries *e, int64_t i) {
  int64_t jump = e->jumps[i];
  if (jump == 0)
    return i + 1 < e->count && e->items[i + 1].state == e->items[i].state ? i + 1 : NONE;
  e->jumps[i] = 0;
  return jump;
}

void entries_open(Entries *e, int32_t state) {
  while (e->action_count > 0)
    e->first_of_action[e->actions[--e->action_count]] = NONE;
  for (int64_t i = e->first_of_state[state], following = NONE; i != NONE; i = following) {
    int32_t action = e->items[i].action;
    following = unchain(e, i);
    if (e->first_of_action[action] == NONE) {
      e->first_of_action[action] = i;
      e->actions[e->action_count++] = action;
    } else if (e->last_of_action[action] != i - 1) {
      e->jumps[e->last_of_action[action]] = i;
    }
    e->last_of_action[action] = i;
  }
}

bool entries_have(const Entries *e, int32_t action) {
  return action < e->indexed_actions && e->first_of_action[action] != NONE;
}

const Entry *entries_paying(const Entries *e) {
  for (int32_t k = 0; k < e->action_count; k++)
    for (const Entry *at = entries_first(e, e->actions[k]); at; at = entries_following(e, at))
      if (at->probability > 0 && at->reward != 0)
        return at;
  return NULL;
}

Status entries_add_pair(const Entries *e, int32_t action, Builder *builder, Draft *draft,
                        Error *error) {
  for (const Entry *entry = entries_first(e, action); entry; entry = entries_following(e, entry)) {
    if (entry->probability == 0)
      continue;
    builder_pay_outcome(builder, REWARD, draft->count, entry->reward);
    for (int32_t k = 0; k < e->measure_count; k++)
      builder_pay_outcome(builder, k + 1, draft->count, entries_measures(e, entry - e->items)[k]);
    if (!draft_add(draft, entry->next, entry->probability))
      return fail_no_memory(error);
  }
  return builder_add_pair(builder, action, draft, error);
}

void entries_release(Entries *entries) {
  memory_free(entries->items);
  memory_free(entries->measured);
  memory_free(entries->jumps);
  memory_free(entries->first_of_state);
  entries_release_fork(entries);
  *entries = (Entries){0};
}
