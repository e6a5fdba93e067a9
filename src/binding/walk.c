#include "binding/walk.h"

#include "base/allowance.h"

enum { POLL_STATES = 16, POLL_BYTES = 8 << 20 };

/* Pops an afterstate and gives its number. For a new one it pushes `chance` and a copy of the
 * afterstate instead, and gives -1. */
__attribute__((noinline)) static int32_t number_afterstate(Walk *walk) {
  Build *b = walk->build;
  KeyBuffer buffer;
  const char *fault = encode_key(walk->L, -1, &buffer);
  if (fault)
    walk_check(
        walk, SLOT_AFTERSTATE,
        fail_at(&walk->error, build_site(b), "this value cannot be an afterstate: %s", fault));
  int32_t number = dictionary_find(&b->afterstates, key_of(&buffer));
  if (number < 0) {
    walk_need(walk, dictionary_add(&b->afterstates, key_of(&buffer)) >= 0);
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
    walk_check(walk, SLOT_PLAN, builder_repeat_pair(b->builder, action, known, &walk->error));
    return;
  }
  call_with_to(walk->L, b, 1);
  walk_check(walk, SLOT_CHANCE, builder_add_pair(b->builder, action, &b->draft, &walk->error));
  walk_check(walk, SLOT_PLAN, builder_remember_pair(b->builder, &walk->error));
}

static void add_pair(Walk *walk, int32_t action) {
  lua_State *L = walk->L;
  Build *b = walk->build;
  enter_action(L, b, action);
  if (b->given[SLOT_TRANSITION]) {
    call_with_to(L, b, push_call(L, b, SLOT_TRANSITION));
    walk_check(walk, SLOT_TRANSITION,
               builder_add_pair(b->builder, action, &b->draft, &walk->error));
  } else if (walk->has_rows) {
    walk_check(walk, SLOT_PLAN,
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
  walk_check(walk, SLOT_PLAN, builder_terminal(b->builder, value, &walk->error));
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
  int32_t count = walk_actions(walk, &actions);
  for (int32_t i = 0; i < count; i++)
    add_pair(walk, actions ? actions[i] : i);
  walk_check(walk, SLOT_ACTIONS, builder_end_state(b->builder, &walk->error));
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
    walk_check(walk, SLOT_PLAN, fail_no_memory(&walk->error));
}

void walk_states(Walk *walk, int32_t first, int64_t end) {
  int64_t total = walk->build->exploring ? 0 : labels_count(walk->build->states);
  for (int32_t state = first; state < end && state < labels_count(walk->build->states); state++) {
    add_state(walk, state);
    host_advance(&walk->host, state + 1, total);
    if (host_interrupted(&walk->host))
      walk_check(walk, SLOT_PLAN, fail_interrupted(&walk->error));
    if (state % POLL_STATES == POLL_STATES - 1)
      watch_memory(walk);
  }
}
