/* What a policy does in each state, as columns for a picture: its action, a rival that ties with it
 * or is mixed with it, and a signature that is equal where all such rivals are. */
#include <math.h>

#include "binding/columns.h"
#include "binding/signs.h"
#include "binding/solution.h"

typedef struct {
  const Model *model;
  const int32_t *place; /* of each action name along the axis of actions */
  int32_t *action, *rival;
  uint64_t *signature;
  const double *stop[2]; /* states; above 0 where a question about a target ends; or NULL */
  /* For ties: */
  const Solution *after;
  Problem problem;
  Interval *limits; /* of one state's pairs */
  double *onward;   /* rows: a limit of a pair's value less its reward, NaN until known; or NULL */
} Decisions;

static int32_t place_of(const Decisions *d, int32_t state, int32_t position) {
  return d->place[model_action(d->model, state, position)];
}

/* The sum does not depend on the order of a state's actions. */
static void sign(Decisions *d, int32_t state, int32_t position, int32_t percent) {
  uint64_t x =
      ((uint64_t)place_of(d, state, position) * 128 + (uint64_t)percent + 1) * 0x9E3779B97F4A7C15U;
  d->signature[state] += (x ^ x >> 29) * 0xBF58476D1CE4E5B9U;
}

/* Mixes are alike if they agree to the nearest percent. */
static void read_mix(Decisions *d, int32_t state, const double *weight) {
  int32_t count = pair_count(d->model->transitions, state), first = 0, second = -1;
  for (int32_t i = 1; i < count; i++)
    first = weight[i] > weight[first] ? i : first;
  for (int32_t i = 0; i < count; i++) {
    int32_t percent = (int32_t)lround(100 * weight[i]);
    if (i == first || percent == 0)
      continue;
    sign(d, state, i, percent);
    second = second < 0 || weight[i] > weight[second] ? i : second;
  }
  d->action[state] = place_of(d, state, first);
  d->rival[state] = second < 0 ? -1 : place_of(d, state, second);
}

/* Whether a pair falls short of `floor` by far more than rounding. It costs one product for each
 * distinct row, where the proved limits cost one for each pair. */
static bool is_plainly_worse(Decisions *d, int64_t pair, double floor) {
  if (!d->onward)
    return false;
  double *onward = &d->onward[pair_row(d->problem.transitions, pair)];
  double reward = d->problem.reward[pair];
  if (isnan(*onward)) {
    Interval limits = solution_pair_bounds(&d->problem, d->after, pair);
    double slack = 1e-9 * (fabs(reward) + fabs(limits.high));
    *onward = limits.high - reward + slack;
  }
  return reward + *onward + 1e-9 * fabs(reward) < floor;
}

static void find_ties(Decisions *d, int32_t state, int32_t chosen) {
  const Transitions *t = d->model->transitions;
  int64_t first = t->first_pair[state];
  int32_t count = pair_count(t, state);
  d->limits[chosen] = solution_pair_bounds(&d->problem, d->after, first + chosen);
  double assured = d->limits[chosen].low;
  for (int32_t i = 0; i < count; i++) {
    if (i == chosen)
      continue;
    d->limits[i] = is_plainly_worse(d, first + i, assured)
                       ? (Interval){-INFINITY, -INFINITY}
                       : solution_pair_bounds(&d->problem, d->after, first + i);
    assured = d->limits[i].low > assured ? d->limits[i].low : assured;
  }
  for (int32_t i = count - 1; i >= 0; i--)
    if (i != chosen && d->limits[i].high >= assured) {
      sign(d, state, i, 0);
      d->rival[state] = place_of(d, state, i);
    }
}

static void prepare_ties(lua_State *L, Decisions *d) {
  const Transitions *t = d->model->transitions;
  int32_t most = 0;
  for (int32_t state = 0; state < t->states; state++)
    most = pair_count(t, state) > most ? pair_count(t, state) : most;
  d->problem = check_problem(L, 3);
  t = d->problem.transitions;
  d->limits = push_array(L, most, sizeof *d->limits);
  d->onward = t->rows.count < t->pairs / 2 ? push_array(L, t->rows.count, sizeof *d->onward) : NULL;
  for (int64_t row = 0; d->onward && row < t->rows.count; row++)
    d->onward[row] = NAN;
}

static void decide(Decisions *d, const View *policy, int32_t state) {
  const Transitions *t = d->model->transitions;
  d->action[state] = d->rival[state] = -1;
  d->signature[state] = 0;
  for (int i = 0; i < 2; i++)
    d->signature[state] += d->stop[i] && d->stop[i][state] > 0 ? 1U << i : 0;
  if (d->signature[state] || is_terminal(t, state))
    return;
  if (policy->kind == VIEW_WEIGHTS) {
    read_mix(d, state, policy->number + t->first_pair[state]);
    return;
  }
  d->action[state] = place_of(d, state, policy->choice[state]);
  if (d->after && pair_count(t, state) > 1)
    find_ties(d, state, policy->choice[state]);
}

static const View *check_policy(lua_State *L, int index, const Model *model) {
  const View *policy = test_view(L, index);
  insist(L,
         is_policy(policy) && model->names->actions &&
             view_model(L, index)->transitions == model->transitions,
         "not a policy of the model");
  return policy;
}

/* Arguments: the solutions and slot that ties are judged by, or nils; a model; its policy; the axis
 * of its actions; up to two sets of states where no action is taken. */
static int decisions(lua_State *L) {
  lua_settop(L, 7);
  Decisions d = {.model = check_model(L, 3), .after = lua_isnil(L, 1) ? NULL : check_solution(L)};
  const View *policy = check_policy(L, 4, d.model);
  int32_t states = d.model->transitions->states, actions = labels_count(d.model->names->actions);
  d.place = get_indices(L, 5, "place", actions, actions);
  insist(L, d.place, "no axis");
  insist(L, !d.after || check_model(L, 2)->transitions->states == states, "other states");
  for (int i = 0; i < 2; i++)
    d.stop[i] = optional_values(L, 6 + i, states);
  d.action = push_array(L, states, sizeof *d.action);
  d.rival = push_array(L, states, sizeof *d.rival);
  d.signature = push_array(L, states, sizeof *d.signature);
  if (d.after)
    prepare_ties(L, &d);
  for (int32_t state = 0; state < states; state++)
    decide(&d, policy, state);
  lua_newtable(L);
  set_column(L, lua_gettop(L), "action", d.action, states, sizeof *d.action);
  set_column(L, lua_gettop(L), "rival", d.rival, states, sizeof *d.rival);
  set_column(L, lua_gettop(L), "signature", d.signature, states, sizeof *d.signature);
  lua_pushboolean(L, policy->kind == VIEW_WEIGHTS);
  lua_setfield(L, -2, "mixes");
  return 1;
}

/* Arguments: a model, its policy and an action. */
static int action_probability(lua_State *L) {
  const Model *model = check_model(L, 1);
  const View *policy = check_policy(L, 2, model);
  const Transitions *t = model->transitions;
  int32_t action = find_label(L, model->names->actions, 3);
  insist(L, action >= 0, "unknown action");
  double *probability = push_view(L, 1, VIEW_VALUES)->number;
  for (int32_t state = 0; state < t->states; state++) {
    int32_t position = is_terminal(t, state) ? -1 : model_position(model, state, action);
    probability[state] = position < 0 ? 0 : pair_entry(policy, t, state, position);
  }
  return 1;
}

static int model_of_view(lua_State *L) {
  luaL_argexpected(L, test_view(L, 1), 1, "values or a policy");
  lua_getiuservalue(L, 1, 1);
  return 1;
}

void open_decisions(lua_State *L) {
  static const luaL_Reg functions[] = {{"decisions", decisions},
                                       {"action_probability", action_probability},
                                       {"view_model", model_of_view},
                                       {0}};
  luaL_setfuncs(L, functions, 0);
}
