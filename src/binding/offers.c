/* The actions that a plan offers in a state: those of its callback, of its rows, or all. */
#include <stdlib.h>

#include "base/memory.h"
#include "binding/walk.h"

/* Marks an action as one that the current state offers, at a position. */
static void offer(Walk *walk, int64_t position, int32_t action) {
  Build *b = walk->build;
  if (action >= b->offered_in_count) {
    walk_need(walk, memory_reserve(&b->offered_in, &b->offered_in_capacity, action + 1, 4));
    while (b->offered_in_count <= action)
      b->offered_in[b->offered_in_count++] = 0;
  }
  if (b->offered_in[action] == b->state + 1)
    walk_check(walk, SLOT_ACTIONS,
               fail_at(&walk->error, build_site(b), "`actions` gave %s twice",
                       labels_text(b->actions, action).text));
  b->offered_in[action] = b->state + 1;
  b->offered[position] = action;
}

/* How many actions the value on top of the stack stands for: a set, a list or a count. */
static int64_t count_actions(Walk *walk, const Labels *set) {
  lua_State *L = walk->L;
  int value = lua_gettop(L), is_whole = 0;
  lua_Integer number = lua_type(L, value) == LUA_TNUMBER ? lua_tointegerx(L, value, &is_whole) : 0;
  int64_t count = is_whole ? number : -1;
  if (set || lua_istable(L, value))
    count = set ? labels_count(set) : list_length(L, value);
  if (count < 0 || count > LABELS_LIMIT)
    walk_check(walk, SLOT_ACTIONS,
               fail_at(&walk->error, build_site(walk->build),
                       "`actions` must give a list, a range, a space or a count, not %s%s",
                       lua_istable(L, value) ? "a record or a list with gaps, such as " : "",
                       push_quoted(L, value)));
  return count;
}

/* Action i of what `actions` gave, which is on top of the stack. */
__attribute__((noinline)) static int32_t intern_action(Walk *walk, const Labels *set, int32_t i) {
  lua_State *L = walk->L;
  KeyBuffer buffer;
  const char *fault = NULL;
  if (!set && lua_istable(L, -1)) {
    lua_rawgeti(L, -1, i + 1);
    fault = encode_key(L, -1, &buffer);
    if (!fault)
      encode_as_given(L, -1, &buffer);
    lua_pop(L, 1);
  } else if (!set) {
    key_clear(&buffer);
    key_put_integer(&buffer, i + 1);
  }
  if (fault)
    walk_check(walk, SLOT_ACTIONS,
               fail_at(&walk->error, build_site(walk->build), "this value cannot be an action: %s",
                       fault));
  Key key = set ? labels_key_as_given(set, i, &buffer) : key_of(&buffer);
  int32_t action = labels_intern(walk->build->actions, key);
  walk_need(walk, action >= 0);
  return action;
}

static int32_t ask_actions(Walk *walk) {
  lua_State *L = walk->L;
  Build *b = walk->build;
  lua_call(L, push_call(L, b, SLOT_ACTIONS), 1);
  const Labels *set = lua_istable(L, -1) ? NULL : to_labels(L, -1);
  int32_t count = (int32_t)count_actions(walk, set);
  walk_need(walk, memory_reserve(&b->offered, &b->offered_capacity, count, sizeof *b->offered));
  for (int32_t i = 0; i < count; i++)
    offer(walk, i, intern_action(walk, set, i));
  lua_pop(L, 1);
  return count;
}

static int compare_actions(const void *a, const void *b) {
  return *(const int32_t *)a - *(const int32_t *)b;
}

/* Fails unless the rows of the current state use just the actions that `actions` gave it. */
static void match_rows(Walk *walk, int32_t count) {
  Build *b = walk->build;
  for (int32_t i = 0; i < b->entries.action_count; i++) {
    int32_t action = b->entries.actions[i];
    if (action >= b->offered_in_count || b->offered_in[action] != b->state + 1)
      walk_check(walk, SLOT_ACTIONS,
                 fail_at(&walk->error, build_site(b),
                         "a row has action %s, which `actions` does not give",
                         labels_text(b->actions, action).text));
  }
  for (int32_t i = 0; i < count; i++)
    if (!entries_have(&b->entries, b->offered[i]))
      walk_check(walk, SLOT_ACTIONS,
                 fail_at(&walk->error, build_site(b), "`actions` gave %s, which no row has",
                         labels_text(b->actions, b->offered[i]).text));
}

int32_t walk_actions(Walk *walk, const int32_t **actions) {
  Build *b = walk->build;
  *actions = NULL;
  if (walk->asks_actions) {
    int32_t count = ask_actions(walk);
    if (walk->has_rows)
      match_rows(walk, count);
    *actions = b->offered;
    return count;
  }
  if (!walk->has_rows)
    return b->actions ? labels_count(b->actions) : 1;
  if (walk->declared_actions)
    qsort(b->entries.actions, (size_t)b->entries.action_count, sizeof(int32_t), compare_actions);
  *actions = b->entries.actions;
  return b->entries.action_count;
}
