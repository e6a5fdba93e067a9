#include "binding/signs.h"

#include "binding/reading.h"

void turn_array(const Model *model, const double *from, int64_t count, double *to) {
  for (int64_t i = 0; i < count; i++)
    to[i] = turn(model, from[i]);
}

/* Pushes the table of negated costs by model. Its keys are weak, so they go with their model. */
static void push_negated_costs(lua_State *L) {
  if (luaL_getsubtable(L, LUA_REGISTRYINDEX, "bellman.negated_costs"))
    return;
  lua_newtable(L);
  lua_pushliteral(L, "k");
  lua_setfield(L, -2, "__mode");
  lua_setmetatable(L, -2);
}

static const double *negated_costs(lua_State *L, int index, const Model *model) {
  push_negated_costs(L);
  lua_pushvalue(L, index);
  lua_rawget(L, -2);
  double *reward = lua_touserdata(L, -1);
  if (!reward) {
    lua_pushvalue(L, index);
    reward = push_array(L, model->transitions->pairs, sizeof *reward);
    turn_array(model, model->reward->expected, model->transitions->pairs, reward);
    lua_rawset(L, -4);
  }
  lua_pop(L, 2);
  return reward;
}

Problem check_problem(lua_State *L, int index) {
  const Model *model = check_model(L, index);
  const double *reward = model->reward->expected;
  if (model->minimise)
    reward = negated_costs(L, lua_absindex(L, index), model);
  return (Problem){model->transitions, reward, model->discount};
}

const double *push_solver_values(lua_State *L, int model_index, int source) {
  const Model *model = check_model(L, model_index);
  const double *values = push_values(L, model_index, source);
  if (!model->minimise)
    return values;
  double *turned = push_array(L, model->transitions->states, sizeof *turned);
  turn_array(model, values, model->transitions->states, turned);
  lua_remove(L, -2);
  return turned;
}

void push_user_values(lua_State *L, int model_index, const double *values) {
  const Model *model = check_model(L, model_index);
  turn_array(model, values, model->transitions->states,
             push_view(L, model_index, VIEW_VALUES)->number);
}
