/* core.build: walks the states of a plan, asks its callbacks, and streams the answers to a builder.
 */
#include "binding/build.h"

#include <stdlib.h>

#include "base/allowance.h"
#include "base/memory.h"
#include "binding/workers.h"

enum { DEFAULT_MAX_STATES = 50000000, POLL_STATES = 16, POLL_BYTES = 8 << 20 };

typedef struct {
  lua_State *L;
  Build *build;
  Host host;
  const Labels *terminal; /* where the plan lists them */
  bool has_rows, asks_actions, asks_terminal, declared_actions;
  int64_t polled_bytes;
  Error error;
} Walk;

static void need(const Walk *walk, bool has_memory) {
  if (!has_memory)
    raise_error(walk->L, "not enough memory");
}

static void check(const Walk *walk, int slot, Status status) {
  if (status == STATUS_OK)
    return;
  if (status == STATUS_NO_MEMORY && walk->build->exploring)
    stop_exploring(walk->L, walk->build, "there is not enough memory");
  check_callback(walk->L, slot, status, &walk->error);
}

/* Marks an action as one that the current state offers, at a position. */
static void offer(Walk *walk, int64_t position, int32_t action) {
  Build *b = walk->build;
  if (action >= b->offered_in_count) {
    need(walk, memory_reserve(&b->offered_in, &b->offered_in_capacity, action + 1, 4));
    while (b->offered_in_count <= action)
      b->offered_in[b->offered_in_count++] = 0;
  }
  if (b->offered_in[action] == b->state + 1)
    check(walk, SLOT_ACTIONS,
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
    check(walk, SLOT_ACTIONS,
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
    check(walk, SLOT_ACTIONS,
          fail_at(&walk->error, build_site(walk->build), "this value cannot be an action: %s",
                  fault));
  Key key = set ? labels_key_as_given(set, i, &buffer) : key_of(&buffer);
  int32_t action = labels_intern(walk->build->actions, key);
  need(walk, action >= 0);
  return action;
}

static int32_t ask_actions(Walk *walk) {
  lua_State *L = walk->L;
  Build *b = walk->build;
  lua_call(L, push_call(L, b, SLOT_ACTIONS), 1);
  const Labels *set = lua_istable(L, -1) ? NULL : to_labels(L, -1);
  int32_t count = (int32_t)count_actions(walk, set);
  need(walk, memory_reserve(&b->offered, &b->offered_capacity, count, sizeof *b->offered));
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
      check(walk, SLOT_ACTIONS,
            fail_at(&walk->error, build_site(b),
                    "a row has action %s, which `actions` does not give",
                    labels_text(b->actions, action).text));
  }
  for (int32_t i = 0; i < count; i++)
    if (!entries_have(&b->entries, b->offered[i]))
      check(walk, SLOT_ACTIONS,
            fail_at(&walk->error, build_site(b), "`actions` gave %s, which no row has",
                    labels_text(b->actions, b->offered[i]).text));
}

/* Counts the actions of the current state, and lists them unless they are all of the model's. */
static int32_t find_actions(Walk *walk, const int32_t **actions) {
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

/* Pops an afterstate and gives its number. For a new one it pushes `chance` and a copy of the
 * afterstate instead, and gives -1. */
__attribute__((noinline)) static int32_t number_afterstate(Walk *walk) {
  Build *b = walk->build;
  KeyBuffer buffer;
  const char *fault = encode_key(walk->L, -1, &buffer);
  if (fault)
    check(walk, SLOT_AFTERSTATE,
          fail_at(&walk->error, build_site(b), "this value cannot be an afterstate: %s", fault));
  int32_t number = dictionary_find(&b->afterstates, key_of(&buffer));
  if (number < 0) {
    need(walk, dictionary_add(&b->afterstates, key_of(&buffer)) >= 0);
    encode_as_given(walk->L, -1, &buffer);
  }
  lua_pop(walk->L, 1);
  if (number >= 0)
    return number;
  lua_pushvalue(walk->L, SLOT_CHANCE);
  push_key(walk->L, key_of(&buffer));
  return -1;
}

static void add_through_afterstate(Walk *walk, int32_t action) {
  Build *b = walk->build;
  lua_call(walk->L, push_call(walk->L, b, SLOT_AFTERSTATE), 1);
  int32_t known = number_afterstate(walk);
  if (known >= 0) {
    check(walk, SLOT_PLAN, builder_repeat_pair(b->builder, action, known, &walk->error));
    return;
  }
  call_with_to(walk->L, b, 1);
  check(walk, SLOT_CHANCE, builder_add_pair(b->builder, action, &b->draft, &walk->error));
  check(walk, SLOT_PLAN, builder_remember_pair(b->builder, &walk->error));
}

static void add_pair(Walk *walk, int32_t action) {
  lua_State *L = walk->L;
  Build *b = walk->build;
  enter_action(L, b, action);
  if (b->given[SLOT_TRANSITION]) {
    call_with_to(L, b, push_call(L, b, SLOT_TRANSITION));
    check(walk, SLOT_TRANSITION, builder_add_pair(b->builder, action, &b->draft, &walk->error));
  } else if (walk->has_rows) {
    check(walk, SLOT_PLAN,
          entries_add_pair(&b->entries, action, b->builder, &b->draft, &walk->error));
  } else {
    add_through_afterstate(walk, action);
  }
  if (b->given[SLOT_REWARD])
    builder_pay_pair(b->builder, REWARD, ask_amount(L, b, SLOT_REWARD));
  for (int i = 0; i < b->measure_count; i++)
    builder_pay_pair(b->builder, i + 1, ask_amount(L, b, SLOT_MEASURES + 2 * i + 1));
}

static bool ends_here(const Walk *walk) {
  const Build *b = walk->build;
  if (!walk->asks_terminal)
    return walk->terminal && labels_translate(walk->terminal, b->states, b->state) >= 0;
  lua_call(walk->L, push_call(walk->L, b, SLOT_TERMINAL), 1);
  if (lua_type(walk->L, -1) == LUA_TNUMBER && lua_tonumber(walk->L, -1) == 0) {
    Error error;
    Status status = fail_at(&error, build_site(b),
                            "`terminal` gave 0, which Lua takes for true; give true or false");
    check_callback(walk->L, SLOT_TERMINAL, status, &error);
  }
  bool ends = lua_toboolean(walk->L, -1);
  lua_pop(walk->L, 1);
  return ends;
}

static void add_terminal(Walk *walk) {
  Build *b = walk->build;
  const Entry *paying = walk->has_rows ? entries_paying(&b->entries) : NULL;
  if (paying)
    raise_error(walk->L,
                "state %s is terminal, so the reward of %s in its row would never be paid; pay it "
                "on the way in, or give it as `terminal_value`",
                labels_text(b->states, b->state).text, number_text(paying->reward).text);
  double value = b->given[SLOT_TERMINAL_VALUE] ? ask_amount(walk->L, b, SLOT_TERMINAL_VALUE) : 0;
  check(walk, SLOT_PLAN, builder_terminal(b->builder, value, &walk->error));
}

static void add_state(Walk *walk, int32_t state) {
  Build *b = walk->build;
  enter_state(walk->L, b, state);
  if (walk->has_rows)
    entries_open(&b->entries, state);
  if (ends_here(walk)) {
    add_terminal(walk);
    return;
  }
  const int32_t *actions = NULL;
  int32_t count = find_actions(walk, &actions);
  for (int32_t i = 0; i < count; i++)
    add_pair(walk, actions ? actions[i] : i);
  check(walk, SLOT_ACTIONS, builder_end_state(b->builder, &walk->error));
}

/* Stops before the system would kill the process for want of memory: growing the
 * tables once more may take half as much again as they hold. */
static void watch_memory(Walk *walk) {
  const Build *b = walk->build;
  int64_t bytes = builder_bytes(b->builder) + (b->exploring ? labels_bytes(b->states) : 0);
  if (bytes - walk->polled_bytes < POLL_BYTES + walk->polled_bytes / 16)
    return;
  walk->polled_bytes = bytes;
  if (memory_available() < bytes / 2)
    check(walk, SLOT_PLAN, fail_no_memory(&walk->error));
}

/* The plan's set of that name, or an empty one that the build may add to. Pushes what owns it. */
static Labels *push_plan_set(lua_State *L, const char *field, bool *declared) {
  lua_getfield(L, SLOT_PLAN, field);
  Labels *labels = to_labels(L, -1);
  *declared = labels != NULL;
  return labels ? labels : push_new_labels(L);
}

static void open_labels(Walk *walk) {
  lua_State *L = walk->L;
  Build *b = walk->build;
  bool declared_states = false;
  Labels *states = push_plan_set(L, "states", &declared_states), *actions = NULL;
  if (!plan_flag(L, "is_process"))
    actions = push_plan_set(L, "actions", &walk->declared_actions);
  build_set_labels(b, states, actions);
  b->exploring = !declared_states;
  b->max_states = plan_integer(L, "max_states", DEFAULT_MAX_STATES);
  lua_settop(L, SLOT_MEASURES - 1);
}

/* Puts the measures in their slots. They become the builder's first, in the same order. */
static void open_measures(Walk *walk) {
  lua_State *L = walk->L;
  Build *b = walk->build;
  if (lua_getfield(L, SLOT_PLAN, "measures") == LUA_TTABLE)
    b->measure_count = (int)(lua_rawlen(L, -1) / 2);
  need_stack(L, 2 * b->measure_count + 2 * LUA_MINSTACK);
  for (int i = 1; i <= 2 * b->measure_count; i++)
    lua_rawgeti(L, SLOT_MEASURES, i);
  lua_remove(L, SLOT_MEASURES);
  for (int i = 0; i < b->measure_count; i++)
    need(walk, builder_measure(b->builder, luaL_checkstring(L, SLOT_MEASURES + 2 * i)) == i + 1);
}

/* A terminal state that no row reaches is still a state, as in a log that never saw it. */
static void open_rows(Walk *walk, bool counted) {
  lua_State *L = walk->L;
  Build *b = walk->build;
  luaL_argcheck(L, lua_getfield(L, SLOT_PLAN, "rows") == LUA_TTABLE, SLOT_PLAN, "no rows");
  read_rows(L, b, counted, walk->declared_actions);
  for (int32_t i = 0; b->exploring && walk->terminal && i < labels_count(walk->terminal); i++) {
    push_label(L, walk->terminal, i);
    intern_label(L, b->states, -1, "a terminal state");
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
  b->exploring = false;
  need(walk, entries_index(&b->entries, labels_count(b->states),
                           b->actions ? labels_count(b->actions) : 1));
}

static Walk open_walk(lua_State *L, int32_t first_state) {
  Build *b = begin_build(L);
  Walk walk = {.L = L, .build = b, .host = lua_host(L, 0), .has_rows = plan_flag(L, "rows")};
  walk.terminal = to_labels(L, SLOT_TERMINAL);
  walk.asks_terminal = lua_isfunction(L, SLOT_TERMINAL);
  open_labels(&walk);
  walk.asks_actions = b->actions && lua_isfunction(L, SLOT_ACTIONS);
  bool counted = plan_flag(L, "counted");
  b->builder = builder_new(
      (BuilderOptions){b->states, b->actions, b->normalize || counted, first_state, b->rates});
  need(&walk, b->builder != NULL);
  open_measures(&walk);
  if (walk.has_rows)
    open_rows(&walk, counted);
  return walk;
}

/* Adds the states from `first` up to `end`, or up to the last, which may not be known yet. */
static void add_states(Walk *walk, int32_t first, int64_t end) {
  int64_t total = walk->build->exploring ? 0 : labels_count(walk->build->states);
  for (int32_t state = first; state < end && state < labels_count(walk->build->states); state++) {
    add_state(walk, state);
    host_advance(&walk->host, state + 1, total);
    if (host_interrupted(&walk->host))
      check(walk, SLOT_PLAN, fail_interrupted(&walk->error));
    if (state % POLL_STATES == POLL_STATES - 1)
      watch_memory(walk);
  }
}

static int push_finished(Walk *walk) {
  Build *b = walk->build;
  Model **model = push_model(walk->L);
  check(walk, SLOT_PLAN, builder_finish(b->builder, model, &walk->error));
  apply_settings(walk->L, b, *model);
  report_bytes(walk->L, model_own_bytes(*model) + labels_bytes(b->states));
  return 1;
}

/* (plan) */
static int core_build(lua_State *L) {
  Walk walk = open_walk(L, 0);
  read_start(L, walk.build);
  add_states(&walk, 0, INT64_MAX);
  return push_finished(&walk);
}

/* (plan, first, end), for a plan that lists its states. Gives the share and its digest. */
static int core_build_share(lua_State *L) {
  lua_Integer first = luaL_checkinteger(L, 2), end = luaL_checkinteger(L, 3);
  luaL_argcheck(L, first >= 0 && first <= LABELS_LIMIT, 2, "out of range");
  Walk walk = open_walk(L, (int32_t)first);
  add_states(&walk, (int32_t)first, end);
  uint64_t digest = 0;
  check(&walk, SLOT_PLAN,
        builder_seal(walk.build->builder, first == 0 ? &digest : NULL, &walk.error));
  *push_share(L) = walk.build->builder;
  walk.build->builder = NULL;
  lua_pushinteger(L, (lua_Integer)digest);
  return 2;
}

/* (plan, first, end). Gives the same states as a model apart, for a rank to connect to others. */
static int core_build_apart(lua_State *L) {
  lua_Integer first = luaL_checkinteger(L, 2), end = luaL_checkinteger(L, 3);
  luaL_argcheck(L, first >= 0 && first <= LABELS_LIMIT, 2, "out of range");
  Walk walk = open_walk(L, (int32_t)first);
  Build *b = walk.build;
  read_start(L, b);
  add_states(&walk, (int32_t)first, end);
  Model **model = push_model(L);
  check(&walk, SLOT_PLAN, builder_finish_share(b->builder, &b->start, model, &walk.error));
  b->given[SLOT_START] = false;
  apply_settings(L, b, *model);
  report_bytes(L, model_own_bytes(*model));
  return 1;
}

/* (plan, shares). Gives nil where joining them would not give the model that core.build gives. */
static int core_join(lua_State *L) {
  luaL_checktype(L, SLOT_SUBJECT, LUA_TTABLE);
  Walk walk = open_walk(L, 0);
  bool exact = true;
  for (int i = 1; exact && lua_rawgeti(L, SLOT_SUBJECT, i) != LUA_TNIL; i++, lua_pop(L, 1)) {
    Builder **share = to_share(L, -1);
    luaL_argcheck(L, share && *share, SLOT_SUBJECT, "not a list of shares");
    Status status =
        builder_append(walk.build->builder, *share, !walk.declared_actions, &exact, &walk.error);
    builder_free(*share);
    *share = NULL;
    check(&walk, SLOT_PLAN, status);
  }
  if (!exact)
    return 0;
  read_start(L, walk.build);
  return push_finished(&walk);
}

void open_build(lua_State *L) {
  static const luaL_Reg functions[] = {{"build", core_build},
                                       {"build_share", core_build_share},
                                       {"build_apart", core_build_apart},
                                       {"join", core_join},
                                       {0}};
  luaL_setfuncs(L, functions, 0);
}
