/* One step of a model at a time, with the random numbers that a whole simulation would draw. */
#include <string.h>

#include "binding/reading.h"
#include "simulate/episode.h"
#include "simulate/random.h"

#define SIMULATOR_TYPE "bellman.simulator"

/* A simulator is a table that holds its methods, where Lua finds them without a call. This address
 * is its key for a stepper, whose user value is the model. */
static const char STEPPER;

/* The stack of a method, as check_self leaves it. */
enum { WORLD = 1, ARGUMENT, OWN_STEPPER };

/* No episode has this number, so the learner's random numbers are apart from the model's. */
enum { LEARNER = -1 };

typedef struct {
  uint64_t seed;
  int64_t horizon;                /* -1 for none */
  int64_t episodes, steps, draws; /* so far; the steps are those of this episode */
  int32_t state;
  bool done;
} Stepper;

static Stepper *check_self(lua_State *L) {
  lua_settop(L, ARGUMENT);
  if (!lua_istable(L, WORLD) || lua_rawgetp(L, WORLD, &STEPPER) != LUA_TUSERDATA)
    raise_error(L, "call a simulator with a colon, as in world:step(a)");
  return lua_touserdata(L, OWN_STEPPER);
}

static const Model *push_own_model(lua_State *L) {
  lua_getiuservalue(L, OWN_STEPPER, 1);
  return check_model(L, -1);
}

static int32_t draw_start(lua_State *L, const Stepper *stepper, const Start *start) {
  if (start->count == 0)
    raise_error(L, "the model has no start: give reset a state, or the simulator a `start`");
  double uniform = random_draw(stepper->seed, stepper->episodes, 0).outcome;
  return start->state[pick(start->probability, start->count, uniform)];
}

/* (world, state) */
static int world_reset(lua_State *L) {
  Stepper *stepper = check_self(L);
  const Model *model = push_own_model(L);
  if (model->continuous)
    raise_error(L,
                "a model in continuous time has no steps to take; model:episode samples its jumps");
  stepper->state = lua_isnil(L, ARGUMENT) ? draw_start(L, stepper, &model->start)
                                          : check_state(L, model, ARGUMENT);
  stepper->episodes++;
  stepper->steps = 0;
  stepper->done = is_terminal(model->transitions, stepper->state);
  push_label(L, model->names->states, stepper->state);
  lua_pushboolean(L, stepper->done);
  return 2;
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

/* (world, action) */
static int world_step(lua_State *L) {
  Stepper *stepper = check_self(L);
  if (stepper->done)
    raise_error(L, "no episode is under way: call reset first");
  const Model *model = push_own_model(L);
  int32_t state = stepper->state;
  Draw draw = random_draw(stepper->seed, stepper->episodes - 1, stepper->steps + 1);
  lua_pushvalue(L, ARGUMENT);
  int32_t position = draw_position(L, model, state, draw.action);
  Step step = model_step(model, model->transitions->first_pair[state] + position);
  int64_t entry =
      step.first + pick(step.rows->probability + step.first, step.end - step.first, draw.outcome);
  int32_t next = stepper->state = step.rows->successor[entry];
  bool ends = is_terminal(model->transitions, next);
  bool is_cut = ++stepper->steps == stepper->horizon && !ends;
  stepper->done = ends || is_cut;
  push_label(L, model->names->states, next);
  lua_pushnumber(L, step_pays(&step, model->reward, entry) +
                        (ends ? model->discount * terminal_pay(model, next) : 0));
  lua_pushboolean(L, ends || is_cut);
  lua_pushboolean(L, is_cut);
  return 4;
}

/* (world, limit) */
static int world_random(lua_State *L) {
  Stepper *stepper = check_self(L);
  double uniform = random_draw(stepper->seed, LEARNER, ++stepper->draws).outcome;
  if (!lua_toboolean(L, ARGUMENT)) {
    lua_pushnumber(L, uniform);
    return 1;
  }
  lua_Integer limit = check_whole(L, ARGUMENT, "the limit of random", 1);
  lua_pushinteger(L, whole_between(1, limit, uniform));
  return 1;
}

/* (world, name) */
static int world_field(lua_State *L) {
  const Stepper *stepper = check_self(L);
  const char *name = lua_type(L, ARGUMENT) == LUA_TSTRING ? lua_tostring(L, ARGUMENT) : "";
  if (strcmp(name, "done") == 0)
    lua_pushboolean(L, stepper->done);
  else if (strcmp(name, "steps") == 0)
    lua_pushinteger(L, stepper->steps);
  else if (strcmp(name, "episode") == 0)
    lua_pushinteger(L, stepper->episodes);
  else if (strcmp(name, "state") == 0 && stepper->episodes > 0)
    push_label(L, push_own_model(L)->names->states, stepper->state);
  else
    lua_pushnil(L);
  return 1;
}

/* (model, seed, horizon) */
static int new_world(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"reset", world_reset}, {"step", world_step}, {"random", world_random}, {0}};
  Stepper fresh = {(uint64_t)luaL_checkinteger(L, 2), luaL_optinteger(L, 3, -1), .done = true};
  luaL_newlib(L, methods);
  lua_pushvalue(L, 1);
  lua_setfield(L, -2, "model");
  *(Stepper *)lua_newuserdatauv(L, sizeof fresh, 1) = fresh;
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  lua_rawsetp(L, -2, &STEPPER);
  luaL_setmetatable(L, SIMULATOR_TYPE);
  return 1;
}

void open_stepping(lua_State *L) {
  static const luaL_Reg functions[] = {{"new_world", new_world}, {0}};
  static const luaL_Reg metamethods[] = {{"__index", world_field}, {0}};
  luaL_setfuncs(L, functions, 0);
  define_class(L, SIMULATOR_TYPE, metamethods);
  lua_pop(L, 1);
}
