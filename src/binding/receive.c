/* to(next, probability, reward, measures), which runs once for every transition of a model. */
#include <stdio.h>

#include "base/plain_locale.h"
#include "binding/build.h"

enum { NEXT = 1, PROBABILITY, REWARD_PAID, MEASURES };
enum { STATES_SHOWN = 5, MOST_MEASURES = 1000 };

__attribute__((cold, noreturn, format(printf, 3, 4))) static void
reject(lua_State *L, const Build *build, const char *format, ...) {
  Error fault, error;
  va_list arguments;
  va_start(arguments, format);
  format_plainly(fault.message, sizeof fault.message, format, arguments);
  va_end(arguments);
  fail_at(&error, build_site(build), "%s", fault.message);
  raise_error(L, "%s", error.message);
}

void stop_exploring(lua_State *L, const Build *build, const char *reason) {
  int32_t count = labels_count(build->states);
  char last[STATES_SHOWN * (sizeof(Text) + 3)] = "";
  for (int32_t state = count > STATES_SHOWN ? count - STATES_SHOWN : 0; state < count; state++)
    (void)snprintf(last + strlen(last), sizeof last - strlen(last), "\n  %s",
                   labels_text(build->states, state).text);
  raise_error(L,
              "exploration stopped at %d states: %s. Does something in the state grow without "
              "bound? The last states found were:%s",
              count, reason, last);
}

static int32_t explore(lua_State *L, Build *build, int index, KeyBuffer *buffer) {
  int32_t state = intern_encoded(L, build->states, index, buffer);
  if (state < 0)
    stop_exploring(L, build, "there is not enough memory");
  if (labels_count(build->states) > build->max_states)
    stop_exploring(L, build, "that is more than `max_states`");
  return state;
}

__attribute__((noinline)) int32_t check_successor(lua_State *L, Build *build, int index) {
  const char *role = build->state < 0 ? "state" : "next state";
  KeyBuffer buffer;
  bool encoded = record_encode(L, &build->record, index, &buffer);
  const char *fault = encoded ? NULL : encode_key(L, index, &buffer);
  if (fault)
    reject(L, build, "this value cannot be the %s: %s", role, fault);
  if (build->exploring)
    return explore(L, build, index, &buffer);
  int32_t state = labels_find(build->states, key_of(&buffer));
  if (state < 0)
    reject(L, build, "unknown %s %s", role, key_text(key_of(&buffer)).text);
  return state;
}

static inline double optional_number(lua_State *L, const Build *build, int index,
                                     double otherwise) {
  int is_number = 0;
  double number = lua_tonumberx(L, index, &is_number);
  if (is_number)
    return number;
  if (!lua_isnil(L, index))
    reject(L, build, "the %s given to `to` must be a number, not %s",
           index == PROBABILITY ? "probability" : "reward", push_quoted(L, index));
  return otherwise;
}

static int32_t check_measure(lua_State *L, const Build *build) {
  size_t length = 0;
  const char *name = lua_type(L, -2) == LUA_TSTRING ? lua_tolstring(L, -2, &length) : NULL;
  if (!name || strlen(name) != length || strcmp(name, "reward") == 0)
    reject(L, build, "%s cannot be the name of a measure", push_quoted(L, -2));
  if (lua_type(L, -1) != LUA_TNUMBER || !isfinite(lua_tonumber(L, -1)))
    reject(L, build, "the measure %s is %s, not a finite number", name, push_quoted(L, -1));
  int32_t payoff = builder_measure(build->builder, name);
  if (payoff < 0)
    raise_error(L, "not enough memory");
  if (payoff > MOST_MEASURES)
    reject(L, build, "there are more than %d measures", MOST_MEASURES);
  return payoff;
}

/* Everything is checked before anything is paid, so a call that fails leaves no trace. */
__attribute__((noinline)) static void pay_measures(lua_State *L, const Build *build) {
  if (!lua_istable(L, MEASURES))
    reject(L, build, "the measures given to `to` must be a table such as { lost = 1 }, not %s",
           push_quoted(L, MEASURES));
  int count = 0;
  struct {
    int32_t payoff;
    double amount;
  } payments[MOST_MEASURES];
  for (lua_pushnil(L); lua_next(L, MEASURES); lua_pop(L, 1), count++) {
    int32_t payoff = check_measure(L, build);
    payments[count].payoff = payoff;
    payments[count].amount = lua_tonumber(L, -1);
  }
  for (int i = 0; i < count; i++)
    builder_pay_outcome(build->builder, payments[i].payoff, build->draft.count, payments[i].amount);
}

static void pay(lua_State *L, const Build *build, int arguments) {
  double reward = optional_number(L, build, REWARD_PAID, 0);
  bool has_measures = arguments >= MEASURES && !lua_isnil(L, MEASURES);
  if (reward == 0 && !has_measures)
    return;
  if (build->state < 0)
    reject(L, build, "`to` takes only a state and its probability here");
  if (!isfinite(reward)) {
    Error error;
    raise_unless_ok(L, fail_amount(&error, build_site(build), NULL, reward), &error);
  }
  if (has_measures)
    pay_measures(L, build);
  builder_pay_outcome(build->builder, REWARD, build->draft.count, reward);
}

__attribute__((cold, noinline)) static void reject_probability(lua_State *L, Build *build,
                                                               double probability) {
  Error error;
  int32_t next = check_successor(L, build, NEXT);
  bool is_rate = build->rates && build->state >= 0;
  raise_unless_ok(
      L, (is_rate ? fail_rate : fail_probability)(&error, build_site(build), next, probability),
      &error);
}

int receive_outcome(lua_State *L) {
  Build *build = lua_touserdata(L, lua_upvalueindex(1));
  if (!build->receiving)
    raise_error(L, "`to` was called after the function that it was given to had returned");
  int arguments = lua_gettop(L);
  double probability = arguments < PROBABILITY ? 1 : optional_number(L, build, PROBABILITY, 1);
  if (!is_probability(probability)) {
    if (!probability_vanishes(probability))
      reject_probability(L, build, probability);
    return 0;
  }
  uint64_t next = UINT64_MAX;
  if (build->range > 0 && lua_isinteger(L, NEXT))
    next = (uint64_t)lua_tointeger(L, NEXT) - (uint64_t)build->low;
  if (next >= build->range)
    next = (uint64_t)check_successor(L, build, NEXT);
  if (arguments > PROBABILITY)
    pay(L, build, arguments);
  if (!draft_add(&build->draft, (int32_t)next, probability))
    raise_error(L, "not enough memory");
  return 0;
}
