/* core.with: a copy of a model with other settings or rewards, which shares its transitions. */
#include "binding/build.h"
#include "model/derive.h"

static void combine(lua_State *L, Model *copy, const Term *terms, int32_t count) {
  Error error;
  raise_unless_ok(L, model_combine(copy, terms, count, &error), &error);
}

/* Adds what a callback gives to the reward of every pair. */
static void add_rewards(lua_State *L, Build *build, Model *copy, int slot) {
  const Transitions *t = copy->transitions;
  for (int32_t state = 0; state < t->states; state++) {
    if (is_terminal(t, state))
      continue;
    enter_state(L, build, state);
    for (int32_t position = 0; position < pair_count(t, state); position++) {
      enter_action(L, build, model_action(copy, state, position));
      payoff_add(copy->reward, t->first_pair[state] + position, ask_amount(L, build, slot));
    }
  }
}

/* Sets the value of each terminal state: the one in `kept`, or else the one that the plan gives. */
static void set_terminal_values(lua_State *L, Build *build, Model *copy, const Payoff *kept) {
  const Transitions *t = copy->transitions;
  for (int32_t state = 0; t->terminals > 0 && state < t->states; state++) {
    if (!is_terminal(t, state))
      continue;
    int64_t pair = t->first_pair[state];
    enter_state(L, build, state);
    double value = kept ? kept->expected[pair] : ask_amount(L, build, SLOT_TERMINAL_VALUE);
    payoff_add(copy->reward, pair, -copy->reward->expected[pair]);
    payoff_add(copy->reward, pair, value);
  }
}

static Term weighted(lua_State *L, int weights, const char *name, const Payoff *payoff) {
  lua_getfield(L, weights, name);
  Term term = {payoff, lua_tonumber(L, -1)};
  lua_pop(L, 1);
  return term;
}

/* The weights, by name, are on top of the stack. */
static void weigh(lua_State *L, Model *copy) {
  int weights = lua_gettop(L);
  Term *terms = lua_newuserdatauv(L, (size_t)(copy->measure_count + 1) * sizeof *terms, 0);
  terms[0] = weighted(L, weights, "reward", copy->reward);
  for (int32_t i = 0; i < copy->measure_count; i++)
    terms[i + 1] = weighted(L, weights, copy->measures[i].name, copy->measures[i].payoff);
  combine(L, copy, terms, copy->measure_count + 1);
  lua_pop(L, 1);
}

static void change_rewards(lua_State *L, Build *build, Model *copy, const Model *model) {
  if (build->given[SLOT_REWARD]) {
    combine(L, copy, NULL, 0);
    add_rewards(L, build, copy, SLOT_REWARD);
    set_terminal_values(L, build, copy, model->reward);
  }
  if (lua_getfield(L, SLOT_PLAN, "weights") == LUA_TTABLE)
    weigh(L, copy);
  lua_pop(L, 1);
  bool adds = build->given[SLOT_ADD_REWARD], revalues = build->given[SLOT_TERMINAL_VALUE];
  if ((adds || revalues) && copy->reward == model->reward)
    combine(L, copy, &(Term){model->reward, 1}, 1);
  if (adds)
    add_rewards(L, build, copy, SLOT_ADD_REWARD);
  if (revalues)
    set_terminal_values(L, build, copy, NULL);
}

/* (plan, model) */
static int core_with(lua_State *L) {
  const Model *model = check_model(L, SLOT_SUBJECT);
  Build *build = begin_build(L);
  build_set_labels(build, model->names->states, model->names->actions);
  read_start(L, build);
  Model **slot = push_model(L);
  Model *copy = *slot = model_copy(model);
  if (!copy)
    raise_error(L, "not enough memory");
  apply_settings(L, build, copy);
  change_rewards(L, build, copy, model);
  Error error;
  if (copy->reward != model->reward)
    raise_unless_ok(L, model_check_payoff(copy, copy->reward, NULL, &error), &error);
  report_bytes(L, model_own_bytes(copy));
  return 1;
}

void open_with(lua_State *L) {
  static const luaL_Reg functions[] = {{"with", core_with}, {0}};
  luaL_setfuncs(L, functions, 0);
}
