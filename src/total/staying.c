/* A state's height is what its ways earn until they come to the leader. After n steps inside a loop
 * a policy has earned h(start) - E h(state n), so staying is worth what E h settles to. */
#include "total/staying.h"

#include <float.h>
#include <string.h>

#include "kernel/kernel.h"
#include "total/topological.h"

/* As parts of the greatest reward or height: the aim for a height, and the most by which expected
 * sums that count as settled may still move. */
static const double CLOSE = 1e-14, SETTLED = 1e-9;

/* Every loop may take this many sweeps, and more while all of them together read so many entries.
 */
static const double LEAST_SWEEPS = 64, MOST_ENTRIES = 5e7;

typedef struct {
  const Question *question;
  const Plan *plan;
  const Host *host;
  Levels *levels;
  const LoopList *list;
  int32_t count; /* of members */
  int roundings; /* by which a probability may differ from the one that was proved level */
  double entries;
  /* The ways as a chain on the members, in which a step to a leader ends. */
  Transitions trips;
  Plan whole;
  double *reward, *noise;
  Solution totals, lengths;
  double *ahead, *next; /* states; the most that -h can be expected to be, some steps on */
  double *worth;        /* pairs; the same after each */
  bool *best;           /* pairs; those that were as good as any, however many steps on */
  Span *range;          /* loops; of `ahead`, once the sweeps have ended */
  Pool pool;
} Survey;

static int64_t way_of(const Survey *survey, int32_t s) {
  return survey->plan->transitions->first_pair[s] + survey->list->way[s];
}

static void measure_rows(Survey *survey) {
  const Transitions *t = survey->plan->transitions;
  const Outcomes *outcomes = survey->question->model->outcomes;
  int64_t merged = 0;
  for (int64_t row = 0; outcomes && row < outcomes->rows.count; row++)
    merged = row_width(&outcomes->rows, row) > merged ? row_width(&outcomes->rows, row) : merged;
  survey->roundings = survey->question->roundings + (int)(3 * merged);
  for (int64_t pair = 0; pair < t->pairs; pair++)
    if (survey->list->components.inside[pair])
      survey->entries += (double)row_width(&t->rows, pair_row(t, pair));
}

static void make_trips(Survey *survey) {
  const Transitions *from = survey->plan->transitions;
  const LoopList *list = survey->list;
  Transitions *t = &survey->trips;
  Rows *rows = &t->rows;
  for (int32_t i = 0; i < survey->count; i++) {
    Extent row = entries_of_pair(from, way_of(survey, list->members[i]));
    for (int64_t k = row.first; k < row.end; k++) {
      int32_t next = from->rows.successor[k], place = list->place[next];
      rows->successor[t->pair_entries] =
          place == 0 ? survey->count : list->first[list->components.of[next]] + place;
      rows->probability[t->pair_entries++] = from->rows.probability[k];
    }
    rows->first[i + 1] = rows->first[i + 2] = t->pair_entries;
  }
  for (int32_t i = 0; i <= t->states; i++)
    t->first_pair[i] = i;
  survey->whole = (Plan){t, .arrivals = find_arrivals(t, &survey->pool)};
}

static bool open_trips(Survey *survey) {
  const Transitions *from = survey->plan->transitions;
  Pool *pool = &survey->pool;
  int32_t states = survey->count + 1;
  survey->trips =
      (Transitions){.states = states,
                    .pairs = states,
                    .first_pair = pool_array(pool, states + 1LL, sizeof(int64_t)),
                    .rows = {states, pool_zeros(pool, states + 1LL, sizeof(int64_t)),
                             pool_array(pool, (int64_t)survey->entries, sizeof(int32_t)),
                             pool_array(pool, (int64_t)survey->entries, sizeof(double))},
                    .widest = from->widest,
                    .terminals = 1,
                    .is_uniformised = from->is_uniformised};
  survey->reward = pool_zeros(pool, states, sizeof(double));
  survey->noise = pool_zeros(pool, states, sizeof(double));
  if (!pool->failed)
    make_trips(survey);
  return !pool->failed;
}

/* Of the survey's rewards. */
static Status total_trips(Survey *survey, Solution *solution, Error *error) {
  Quotient same = {&survey->whole, .problem = {&survey->trips, survey->reward, 1}};
  Assignment assignment = {&same, survey->noise, survey->roundings, .goal.relative = CLOSE,
                           .host = survey->host};
  for (int32_t i = 0; i < survey->count; i++)
    assignment.goal.absolute = larger(assignment.goal.absolute, CLOSE * fabs(survey->reward[i]));
  solution_release(solution);
  TRY(solve_topologically(&assignment, true, solution, &(bool){false}, error));
  return host_interrupted(survey->host) ? fail_interrupted(error) : STATUS_OK;
}

static double doubt_of(const Solution *solution, int32_t i) {
  double value = solution->values[i];
  return larger(solution->upper[i] - value, value - solution->lower[i]) * (1 + 2 * UNIT_ROUNDOFF);
}

static Status find_heights(Survey *survey, Error *error) {
  const Plan *plan = survey->plan;
  double *height = survey->levels->height, *doubt = survey->levels->doubt;
  bool any = false;
  for (int32_t i = 0; i < survey->count; i++) {
    int64_t pair = way_of(survey, survey->list->members[i]);
    survey->reward[i] = plan->reward[pair];
    survey->noise[i] = plan->noise ? plan->noise[pair] : 0;
    any |= isnan(height[survey->list->members[i]]);
  }
  if (any)
    TRY(total_trips(survey, &survey->totals, error));
  for (int32_t i = 0; i < survey->count; i++) {
    int32_t s = survey->list->members[i];
    if (any && isnan(height[s])) {
      height[s] = survey->list->place[s] > 0 ? survey->totals.values[i] : 0;
      doubt[s] = survey->list->place[s] > 0 ? doubt_of(&survey->totals, i) : 0;
    }
    if (!isfinite(height[s] + doubt[s]))
      return fail(error, "no height can be proved");
  }
  return STATUS_OK;
}

static int32_t common_divisor(int32_t a, int32_t b) {
  while (b != 0) {
    int32_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

/* Whether a loop has no choice and no period, so that E h tends to the stationary mean. */
static bool always_settles(const Survey *survey, int32_t loop) {
  const Transitions *t = survey->plan->transitions;
  const LoopList *list = survey->list;
  int32_t period = 0;
  for (int32_t i = 0; i < loop_size(list, loop); i++) {
    int32_t s = loop_members(list, loop)[i];
    for (int64_t pair = t->first_pair[s]; pair < t->first_pair[s + 1]; pair++)
      if (list->components.inside[pair] && pair != way_of(survey, s))
        return false;
    for (Extent row = entries_of_pair(t, way_of(survey, s)); row.first < row.end; row.first++)
      period =
          common_divisor(list->steps[t->rows.successor[row.first]] + 1 - list->steps[s], period);
  }
  return period == 1;
}

/* The stationary mean is the sum over a round trip from the leader, by the trip's length. */
static Status average_heights(Survey *survey, Error *error) {
  for (int32_t i = 0; i < survey->count; i++) {
    survey->reward[i] = -survey->levels->height[survey->list->members[i]];
    survey->noise[i] = survey->levels->doubt[survey->list->members[i]];
  }
  TRY(total_trips(survey, &survey->totals, error));
  for (int32_t i = 0; i < survey->count; i++) {
    survey->reward[i] = 1;
    survey->noise[i] = 0;
  }
  TRY(total_trips(survey, &survey->lengths, error));
  for (int32_t loop = 0; loop < survey->list->components.count; loop++) {
    int32_t leader = survey->list->first[loop];
    double mean = survey->totals.values[leader] / survey->lengths.values[leader];
    double doubt =
        doubt_of(&survey->totals, leader) + fabs(mean) * doubt_of(&survey->lengths, leader);
    doubt =
        1.001 * doubt / larger(1, survey->lengths.lower[leader]) + 2 * UNIT_ROUNDOFF * fabs(mean);
    Staying *staying = &survey->levels->staying[loop];
    *staying = (Staying){mean, doubt, staying->is_attained && isfinite(doubt)};
  }
  return STATUS_OK;
}

/* Moves `ahead` one step on, and gives its span. A pair stays among the best within `margin`. */
static Span look_ahead(Survey *survey, int32_t loop, double margin) {
  const Transitions *t = survey->plan->transitions;
  const int32_t *members = loop_members(survey->list, loop);
  Span span = EMPTY_SPAN;
  for (int32_t i = 0; i < loop_size(survey->list, loop); i++) {
    int64_t first = t->first_pair[members[i]], end = t->first_pair[members[i] + 1];
    double most = -INFINITY;
    for (int64_t pair = first; pair < end; pair++) {
      bool inside = survey->list->components.inside[pair];
      double sum = inside ? 0 : -INFINITY;
      for (Extent row = entries_of_pair(t, pair); inside && row.first < row.end; row.first++)
        sum += t->rows.probability[row.first] * survey->ahead[t->rows.successor[row.first]];
      most = larger(most, survey->worth[pair] = sum);
    }
    for (int64_t pair = first; pair < end; pair++)
      survey->best[pair] &= survey->worth[pair] >= most - margin;
    survey->next[i] = most;
    span = span_join(span, (Span){most, most});
  }
  for (int32_t i = 0; i < loop_size(survey->list, loop); i++)
    survey->ahead[members[i]] = survey->next[i];
  return span;
}

/* The greatest entry of `ahead` never rises, so after any number of sweeps it limits what staying
 * can earn. A span that stands still for long enough is that of a period. */
static void sweep_loop(Survey *survey, int32_t loop) {
  Levels *levels = survey->levels;
  double size = loop_size(survey->list, loop), greatest = 0, doubt = 0, sweeps = 0;
  for (int32_t i = 0; i < loop_size(survey->list, loop); i++) {
    int32_t s = loop_members(survey->list, loop)[i];
    survey->ahead[s] = -levels->height[s];
    greatest = larger(greatest, fabs(levels->height[s]));
    doubt = larger(doubt, levels->doubt[s]);
  }
  double rounding = (4.0 * survey->plan->transitions->widest + survey->roundings + 4) *
                    (UNIT_ROUNDOFF * greatest + DBL_TRUE_MIN);
  double margin = 2 * (doubt + rounding), before = INFINITY;
  Span span = EMPTY_SPAN;
  for (int64_t due = 1; due > 0 && sweeps < LEAST_SWEEPS + MOST_ENTRIES / survey->entries;) {
    span = look_ahead(survey, loop, margin);
    double width = span.high - span.low;
    bool is_due = ++sweeps == (double)due;
    bool stands = is_due && sweeps > 2 * size * size && width > before - margin;
    before = is_due ? width : before;
    due = stands || width <= margin ? 0 : due << is_due;
  }
  levels->staying[loop] = (Staying){span.high, doubt + sweeps * (rounding + margin), false};
  survey->range[loop] = (Span){span.high - SETTLED * greatest, span.high};
}

/* A policy that keeps to the best pairs earns `ahead`. Where that is flat over an end component of
 * them, staying is attained: the other states head for it. */
static bool find_stays(Survey *survey) {
  const Plan *plan = survey->plan;
  const Transitions *t = plan->transitions;
  Levels *levels = survey->levels;
  for (int64_t pair = 0; pair < t->pairs; pair++) {
    int32_t s = plan->arrivals.lists.state_of[pair], loop = level_of(levels, s);
    survey->best[pair] &= loop != NO_COMPONENT && !levels->staying[loop].is_attained &&
                          survey->ahead[s] >= survey->range[loop].low;
  }
  EndComponents kept = find_end_components(t, survey->best, &plan->arrivals, &survey->pool);
  bool *stays = pool_zeros(&survey->pool, t->states, sizeof(bool));
  double *spread = pool_zeros(&survey->pool, survey->list->components.count, sizeof(double));
  if (survey->pool.failed)
    return false;
  for (int32_t i = 0; i < survey->count; i++) {
    int32_t s = survey->list->members[i], loop = level_of(levels, s);
    stays[s] = kept.of[s] != NO_COMPONENT;
    if (!stays[s])
      continue;
    double below = survey->range[loop].high - survey->ahead[s];
    levels->list.way[s] = first_marked(t, kept.inside, s);
    levels->staying[loop].is_attained = true;
    levels->staying[loop].doubt += larger(0, below - spread[loop]);
    spread[loop] = larger(spread[loop], below);
  }
  return attract(&plan->arrivals, survey->list->components.inside, stays, levels->list.way);
}

static Status find_staying(Survey *survey, Error *error) {
  const Transitions *t = survey->plan->transitions;
  Staying *staying = survey->levels->staying;
  int32_t loops = survey->list->components.count;
  bool any = false;
  for (int32_t loop = 0; loop < loops; loop++)
    any |= staying[loop].is_attained = always_settles(survey, loop);
  if (any)
    TRY(average_heights(survey, error));
  survey->ahead = pool_array(&survey->pool, t->states, sizeof(double));
  survey->next = pool_array(&survey->pool, survey->count, sizeof(double));
  survey->worth = pool_array(&survey->pool, t->pairs, sizeof(double));
  survey->best = pool_array(&survey->pool, t->pairs, sizeof(bool));
  survey->range = pool_array(&survey->pool, loops, sizeof(Span));
  if (survey->pool.failed)
    return fail_no_memory(error);
  memcpy(survey->best, survey->list->components.inside, (size_t)t->pairs);
  for (int32_t loop = 0; loop < loops; loop++)
    if (!staying[loop].is_attained)
      sweep_loop(survey, loop);
  return find_stays(survey) ? STATUS_OK : fail_no_memory(error);
}

Status measure_levels(const Question *question, Plan *plan, const Host *host, Levels *levels,
                      Error *error) {
  const LoopList *list = &levels->list;
  Survey survey = {question, plan, host,
                   levels,   list, .count = list->first[list->components.count]};
  levels->staying = pool_zeros(&plan->pool, list->components.count, sizeof(Staying));
  measure_rows(&survey);
  Status status = !plan->pool.failed && open_trips(&survey) ? find_heights(&survey, error)
                                                            : fail_no_memory(error);
  if (status == STATUS_OK && plan->idles)
    status = find_staying(&survey, error);
  solution_release(&survey.totals);
  solution_release(&survey.lengths);
  pool_release(&survey.pool);
  return status;
}
