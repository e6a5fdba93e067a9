#include "simulate/episode.h"

#include "simulate/random.h"

/* Up to this width, reading a row from its start is as quick as bisecting it. */
enum { NARROW_ROW = 8 };

/* Tables cost a pass over the entries, and pay once the draws would have read as many. */
static double *sums_if_they_pay(const Rows *rows, double steps, Pool *pool) {
  int64_t entries = rows->first[rows->count];
  if (entries <= NARROW_ROW * rows->count || steps < 4 * (double)rows->count)
    return NULL;
  double *sums = pool_array(pool, entries, sizeof *sums);
  for (int64_t row = 0; sums && row < rows->count; row++)
    running_sums(rows->probability + rows->first[row], row_width(rows, row),
                 sums + rows->first[row]);
  return sums;
}

Sampler sampler_of(const Simulation *simulation, double steps, Pool *pool) {
  const Start *start = &simulation->start;
  Sampler sampler = {simulation, .start_sums = pool_array(pool, start->count, sizeof(double))};
  if (sampler.start_sums)
    running_sums(start->probability, start->count, sampler.start_sums);
  const Model *model = simulation->models[0];
  if (simulation->model_count == 1 && !model->continuous) {
    sampler.row_sums = sums_if_they_pay(&model->transitions->rows, steps, pool);
    if (model->outcomes)
      sampler.outcome_sums = sums_if_they_pay(&model->outcomes->rows, steps, pool);
  }
  return sampler;
}

Episode episode_begin(const Sampler *sampler, int64_t number) {
  const Simulation *simulation = sampler->simulation;
  const Start *start = &simulation->start;
  Draw draw = random_draw(simulation->seed, number, 0);
  bool is_tails = draw.action < simulation->tails_chance;
  return (Episode){.number = number,
                   .policies = is_tails ? &simulation->tails : simulation->policies,
                   .state =
                       start->state[pick_by_sums(sampler->start_sums, start->count, draw.outcome)],
                   .weight = 1};
}

/* Charges the budget for the entries that it reads. */
static inline void draw_outcome(const Sampler *sampler, const Model *model, Move *move,
                                double uniform, int64_t *budget) {
  Step step = model_step(model, model->transitions->first_pair[move->state] + move->position);
  const double *sums = step.by_outcome ? sampler->outcome_sums : sampler->row_sums;
  int64_t entry = step.first, width = step.end - step.first;
  if (sums) {
    entry += pick_by_sums(sums + entry, width, uniform);
  } else {
    entry += pick(step.rows->probability + entry, width, uniform);
    *budget -= width / NARROW_ROW;
  }
  move->next = step.rows->successor[entry];
  move->reward = step_pays(&step, model->reward, entry);
}

static inline bool draw_action(const Simulation *simulation, const Episode *episode,
                               const Transitions *t, Move *move, double uniform, int64_t *budget) {
  if (simulation->agent.choose)
    return simulation->agent.choose(simulation->agent.context, move, uniform);
  int64_t stage = simulation->policy_count > 1 ? simulation->steps - move->number - 1 : 0;
  const Policy *policy = &episode->policies[stage];
  if (policy->choice) {
    move->position = policy->choice[move->state];
  } else {
    int32_t count = pair_count(t, move->state);
    move->position = (int32_t)pick(policy->weight + t->first_pair[move->state], count, uniform);
    *budget -= count / NARROW_ROW;
  }
  return true;
}

bool episode_draw_action(const Simulation *simulation, const Episode *episode, Move *move,
                         double uniform, int64_t *budget) {
  return draw_action(simulation, episode, simulation->models[0]->transitions, move, uniform,
                     budget);
}

/* Pays what is due if the episode is over. */
static inline Progress settle(const Simulation *simulation, const Model *model, Episode *episode) {
  if (is_terminal(model->transitions, episode->state)) {
    episode->total += episode->weight * terminal_pay(model, episode->state);
    return EPISODE_ENDED;
  }
  if (episode->steps < simulation->steps)
    return EPISODE_RUNNING;
  if (simulation->final_values)
    episode->total += episode->weight * simulation->final_values[episode->state];
  return simulation->finite ? EPISODE_ENDED : EPISODE_TRUNCATED;
}

Progress episode_advance(const Sampler *sampler, Episode *episode, int64_t *budget) {
  const Simulation *simulation = sampler->simulation;
  const Agent *agent = &simulation->agent;
  while ((*budget)-- > 0) {
    const Model *model = step_model(simulation, episode->steps);
    Progress progress = settle(simulation, model, episode);
    if (progress != EPISODE_RUNNING)
      return progress;
    Move move = {.number = episode->steps, .state = episode->state};
    Draw draw = random_draw(simulation->seed, episode->number, ++episode->steps);
    if (!draw_action(simulation, episode, model->transitions, &move, draw.action, budget))
      return EPISODE_ABANDONED;
    draw_outcome(sampler, model, &move, draw.outcome, budget);
    if (agent->observe && !agent->observe(agent->context, &move))
      return EPISODE_ABANDONED;
    episode->state = move.next;
    episode->total += episode->weight * move.reward;
    /* Subnormal weights are slow, and add nothing that the bound's rounding term leaves out. */
    episode->weight = episode->weight > 0x1p-1000 ? episode->weight * model->discount : 0;
  }
  return EPISODE_RUNNING;
}
