/* One step of a model at a time, with the random numbers that a whole simulation would draw. */
#include "binding/reading.h"
#include "simulate/episode.h"
#include "simulate/random.h"

enum { MODEL = 1, SEED, EPISODE };

static Draw draw_at(lua_State *L, int64_t step) {
  return random_draw((uint64_t)luaL_checkinteger(L, SEED), luaL_checkinteger(L, EPISODE), step);
}

static void push_state(lua_State *L, const Model *model, int32_t state) {
  lua_pushinteger(L, state);
  push_label(L, model->names->states, state);
}

static int begin_episode(lua_State *L) {
  enum { STATE = EPISODE + 1 };
  const Model *model = check_model(L, MODEL);
  const Start *start = &model->start;
  if (model->continuous)
    raise_error(L,
                "a model in continuous time has no steps to take; model:episode samples its jumps");
  if (lua_isnoneornil(L, STATE) && start->count == 0)
    raise_error(L, "the model has no start: give reset a state, or the simulator a `start`");
  int32_t state = lua_isnoneornil(L, STATE)
                      ? start->state[pick(start->probability, start->count, draw_at(L, 0).outcome)]
                      : check_state(L, model, STATE);
  push_state(L, model, state);
  lua_pushboolean(L, is_terminal(model->transitions, state));
  return 3;
}

/* The action is at the top of the stack. */
static int32_t draw_position(lua_State *L, const Model *model, int32_t state, double uniform) {
  if (!model->names->actions) {
    if (!lua_isnil(L, -1))
      raise_error(L, "a reward process has no actions, so step takes none");
    return 0;
  }
  return draw_action_given(L, model, state, uniform);
}

static int take_step(lua_State *L) {
  enum { NUMBER = EPISODE + 1, STATE, ACTION };
  lua_settop(L, ACTION);
  const Model *model = check_model(L, MODEL);
  const Transitions *t = model->transitions;
  lua_Integer state = luaL_checkinteger(L, STATE);
  luaL_argcheck(L, state >= 0 && state < t->states && !is_terminal(t, (int32_t)state), STATE,
                "no step leaves it");
  Draw draw = draw_at(L, luaL_checkinteger(L, NUMBER));
  int32_t position = draw_position(L, model, (int32_t)state, draw.action);
  Step step = model_step(model, t->first_pair[state] + position);
  int64_t entry =
      step.first + pick(step.rows->probability + step.first, step.end - step.first, draw.outcome);
  int32_t next = step.rows->successor[entry];
  bool ends = is_terminal(t, next);
  push_state(L, model, next);
  lua_pushnumber(L, step_pays(&step, model->reward, entry) +
                        (ends ? model->discount * terminal_pay(model, next) : 0));
  lua_pushboolean(L, ends);
  return 4;
}

void open_stepping(lua_State *L) {
  static const luaL_Reg functions[] = {{"begin_episode", begin_episode}, {"step", take_step}, {0}};
  luaL_setfuncs(L, functions, 0);
}
