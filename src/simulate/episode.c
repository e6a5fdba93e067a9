#include "simulate/episode.h"

#include "simulate/jump.h"
#include "simulate/random.h"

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

/* A step on its way through the stages. */
typedef struct {
  Episode *episode;
  const Model *model;
  Move move;
  Step step;
  double uniform; /* for the outcome */
} Stride;

/* Charges the budget for the entries that it reads. */
static inline void draw_outcome(const Sampler *sampler, Stride *stride, int64_t *budget) {
  const Step *step = &stride->step;
  const double *sums = step->by_outcome ? sampler->outcome_sums : sampler->row_sums;
  int64_t entry = step->first, width = step->end - step->first;
  if (sums) {
    entry += pick_by_sums(sums + entry, width, stride->uniform);
  } else {
    entry += pick(step->rows->probability + entry, width, stride->uniform);
    *budget -= width / NARROW_ROW;
  }
  stride->move.next = step->rows->successor[entry];
  stride->move.reward = step_pays(step, stride->model->reward, entry);
  Episode *episode = stride->episode;
  episode->total += episode->weight * stride->move.reward;
  /* Subnormal weights are slow, and add nothing that the bound's rounding term leaves out. */
  episode->weight = episode->weight > 0x1p-1000 ? episode->weight * stride->model->discount : 0;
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

/* Pays what is due if the episode is over. */
static inline Progress settle(const Simulation *simulation, const Model *model, Episode *episode) {
  if (is_terminal(model->transitions, episode->state)) {
    episode->total += episode->weight * terminal_pay(model, episode->state);
    return EPISODE_ENDED;
  }
  if (episode->steps < simulation->steps &&
      !(model->continuous && is_out_of_time(simulation, episode)))
    return EPISODE_RUNNING;
  if (simulation->final_values)
    episode->total += episode->weight * simulation->final_values[episode->state];
  return simulation->finite ? EPISODE_ENDED : EPISODE_TRUNCATED;
}

/* Chooses the action, unless the episode stops instead. */
static inline Progress begin_stride(const Simulation *simulation, Episode *episode, Stride *stride,
                                    int64_t *budget) {
  const Model *model = step_model(simulation, episode->steps);
  Progress progress = settle(simulation, model, episode);
  if (progress != EPISODE_RUNNING)
    return progress;
  stride->episode = episode;
  stride->model = model;
  stride->move = (Move){.number = episode->steps, .state = episode->state, .time = episode->time};
  Draw draw = random_draw(simulation->seed, episode->number, ++episode->steps);
  stride->uniform = draw.outcome;
  return draw_action(simulation, episode, model->transitions, &stride->move, draw.action, budget)
             ? EPISODE_RUNNING
             : EPISODE_ABANDONED;
}

static inline void find_row(Stride *stride) {
  const Model *model = stride->model;
  int64_t pair = model->transitions->first_pair[stride->move.state] + stride->move.position;
  Step step = stride->step = model_step(model, pair);
  __builtin_prefetch(step.rows->probability + step.first);
  __builtin_prefetch(step.rows->successor + step.first);
  __builtin_prefetch(model->reward->expected + pair);
}

static inline Progress finish_stride(const Sampler *sampler, Stride *stride, int64_t *budget) {
  const Simulation *simulation = sampler->simulation;
  const Agent *agent = &simulation->agent;
  Episode *episode = stride->episode;
  if (stride->model->continuous)
    hold_and_jump(simulation, episode, &stride->step, &stride->move, stride->uniform);
  else
    draw_outcome(sampler, stride, budget);
  episode->state = stride->move.next;
  __builtin_prefetch(stride->model->transitions->first_pair + episode->state);
  if (episode->policies && episode->policies->choice)
    __builtin_prefetch(episode->policies->choice + episode->state);
  bool goes_on = !agent->observe || agent->observe(agent->context, &stride->move);
  return goes_on ? EPISODE_RUNNING : EPISODE_ABANDONED;
}

bool episodes_advance(const Sampler *sampler, Episode *episodes, int count, int64_t *budget) {
  Stride strides[MOST_ABREAST];
  int moving = 0;
  bool stopped = false;
  for (Episode *episode = episodes; episode < episodes + count; episode++) {
    if (episode->progress != EPISODE_RUNNING)
      continue;
    episode->progress = begin_stride(sampler->simulation, episode, &strides[moving], budget);
    moving += episode->progress == EPISODE_RUNNING;
    stopped |= episode->progress != EPISODE_RUNNING;
  }
  for (int i = 0; i < moving; i++)
    find_row(&strides[i]);
  for (int i = 0; i < moving; i++) {
    strides[i].episode->progress = finish_stride(sampler, &strides[i], budget);
    stopped |= strides[i].episode->progress != EPISODE_RUNNING;
  }
  *budget -= count;
  return stopped;
}
