/* Entries stay where they were added. Links chain those of a state, and then those of a pair. */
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
  if (!(e->first_of_state = empty_chains(states)) || !entries_fork(e, e))
    return false;
  for (int64_t i = e->count - 1; i >= 0; i--) {
    e->items[i].link = e->first_of_state[e->items[i].state];
    e->first_of_state[e->items[i].state] = i;
  }
  return true;
}

void entries_open(Entries *e, int32_t state) {
  while (e->action_count > 0)
    e->first_of_action[e->actions[--e->action_count]] = NONE;
  for (int64_t i = e->first_of_state[state], following = NONE; i != NONE; i = following) {
    int32_t action = e->items[i].action;
    following = e->items[i].link;
    e->items[i].link = NONE;
    if (e->first_of_action[action] == NONE) {
      e->first_of_action[action] = i;
      e->actions[e->action_count++] = action;
    } else {
      e->items[e->last_of_action[action]].link = i;
    }
    e->last_of_action[action] = i;
  }
}

bool entries_have(const Entries *e, int32_t action) {
  return action < e->indexed_actions && e->first_of_action[action] != NONE;
}

const Entry *entries_paying(const Entries *e) {
  for (int32_t k = 0; k < e->action_count; k++)
    for (int64_t i = e->first_of_action[e->actions[k]]; i != NONE; i = e->items[i].link)
      if (e->items[i].probability > 0 && e->items[i].reward != 0)
        return &e->items[i];
  return NULL;
}

Status entries_add_pair(const Entries *e, int32_t action, Builder *builder, Draft *draft,
                        Error *error) {
  for (int64_t i = e->first_of_action[action]; i != NONE; i = e->items[i].link) {
    const Entry *entry = &e->items[i];
    if (entry->probability == 0)
      continue;
    builder_pay_outcome(builder, REWARD, draft->count, entry->reward);
    for (int32_t k = 0; k < e->measure_count; k++)
      builder_pay_outcome(builder, k + 1, draft->count, entries_measures(e, i)[k]);
    if (!draft_add(draft, entry->next, entry->probability))
      return fail_no_memory(error);
  }
  return builder_add_pair(builder, action, draft, error);
}

void entries_release(Entries *entries) {
  memory_free(entries->items);
  memory_free(entries->measured);
  memory_free(entries->first_of_state);
  entries_release_fork(entries);
  *entries = (Entries){0};
}
