#include "binding/signs.h"

#include "binding/reading.h"
#include "binding/revival.h"

void turn_array(const Model *model, const double *from, int64_t count, double *to) {
  double sign = turn(model, 1);
#pragma omp simd
  for (int64_t i = 0; i < count; i++)
    to[i] = sign * from[i] + 0;
}

/* Its address is the registry's key for the negated costs by model, which go with their model. */
static const char NEGATED_COSTS;

static const double *negated_costs(lua_State *L, int index, const Model *model) {
  push_weak_table(L, &NEGATED_COSTS, "k");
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

/* Likewise for the uniformised models of those in continuous time. */
static const char UNIFORMISED;

const Uniformised *check_uniformised(lua_State *L, int index) {
  index = lua_absindex(L, index);
  const Model *model = check_model(L, index);
  push_weak_table(L, &UNIFORMISED, "k");
  lua_pushvalue(L, index);
  lua_rawget(L, -2);
  Uniformised *steps = lua_touserdata(L, -1);
  if (!steps) {
    lua_pushvalue(L, index);
    steps = push_array(L, uniformised_bytes(model), 1);
    Error error;
    raise_unless_ok(L, uniformise(model, steps, &error), &error);
    lua_rawset(L, -4);
  }
  lua_pop(L, 2);
  return steps;
}

Problem problem_of(lua_State *L, int index, const Model *model) {
  if (model->continuous)
    return check_uniformised(L, index)->problem;
  const double *reward = model->reward->expected;
  if (model->minimise)
    reward = negated_costs(L, lua_absindex(L, index), model);
  return (Problem){model->transitions, reward, model->discount};
}

Problem check_problem(lua_State *L, int index) {
  return problem_of(L, index, check_model(L, index));
}

Problem push_gain_problem(lua_State *L, int index) {
  Problem problem = check_problem(L, index);
  const Model *model = check_model(L, index);
  if (model->continuous) {
    double *reward = push_array(L, model->transitions->pairs, sizeof *reward);
    turn_array(model, model->reward->expected, model->transitions->pairs, reward);
    problem.reward = reward;
  }
  return problem;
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
