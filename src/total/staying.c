/* After n steps inside a loop a policy has earned h(start) - E h(state n), so n backups of -h limit
 * what it can earn from then on. */
#include "total/staying.h"

#include <float.h>
#include <string.h>

#include "kernel/kernel.h"
#include "total/trips.h"

/* The most by which sums that count as settled may still move, as a part of the greatest height. */
static const double SETTLED = 1e-9;

/* Every loop may take so many sweeps, and more while all of them together read so many entries. */
static const double LEAST_SWEEPS = 64, MOST_ENTRIES = 5e7;

typedef struct {
  const Plan *plan;
  Levels *levels;
  const LoopList *list;
  int32_t count; /* of members */
  int roundings;
  double entries;
  double *ahead, *next; /* states; the most that -h can be expected to be, some steps on */
  double *worth;        /* pairs; the same after each */
  bool *best;           /* pairs; those that were as good as any, however many steps on */
  Span *range;          /* loops; of `ahead`, once the sweeps have ended */
  Pool pool;
} Survey;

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
    bool stands = is_due && sweeps > 2 * size * size && width > before - sweeps * margin;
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

bool sweep_levels(const Question *question, const Plan *plan, Levels *levels) {
  const Transitions *t = plan->transitions;
  const LoopList *list = &levels->list;
  int32_t loops = list->components.count;
  Survey survey = {plan,
                   levels,
                   list,
                   list->first[loops],
                   level_roundings(question),
                   .entries = (double)entries_inside(t, list)};
  survey.ahead = pool_array(&survey.pool, t->states, sizeof(double));
  survey.next = pool_array(&survey.pool, survey.count, sizeof(double));
  survey.worth = pool_array(&survey.pool, t->pairs, sizeof(double));
  survey.best = pool_array(&survey.pool, t->pairs, sizeof(bool));
  survey.range = pool_array(&survey.pool, loops, sizeof(Span));
  if (!survey.pool.failed)
    memcpy(survey.best, list->components.inside, (size_t)t->pairs);
  for (int32_t loop = 0; !survey.pool.failed && loop < loops; loop++)
    if (!levels->staying[loop].is_attained)
      sweep_loop(&survey, loop);
  bool swept = !survey.pool.failed && find_stays(&survey);
  pool_release(&survey.pool);
  return swept;
}
