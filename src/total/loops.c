/* The signs of the rewards decide most components. For the rest, the best gain a step lies between
 * the least and the greatest of (1 - γ) V over the component, for any discount γ. So the discounted
 * solver decides them, at discounts ever nearer to 1. Where that gain is too near to 0, the level
 * loops are found and set aside, and the rest is judged again. */
#include "total/loops.h"

#include <string.h>

#include "kernel/kernel.h"
#include "solve/solve.h"
#include "total/balance.h"
#include "total/quotient.h"
#include "total/staying.h"

/* The last 1 - γ is 2^-44, since the rewards' own rounding decides any smaller gain. */
enum { FIRST_LEAK = 4, LEAK_STEP = 8, LAST_LEAK = 44 };

/* A pair may be in a level loop if it loses less than 2 to the minus so many of its loop's size. */
enum { FIRST_LOSS = 4, LOSS_STEP = 6, LAST_LOSS = 40 };

typedef enum { LOSING, UNDECIDED, GAINING } Verdict;

typedef struct {
  Verdict verdict;
  double size, gain, noise; /* the greatest of its pairs */
  Span values;              /* proved limits of its discounted values */
} Loop;

typedef struct {
  const Question *question;
  Plan *plan;
  const Transitions *t;
  const Host *host;
  Verdicts *verdicts;
  EndComponents components;
  Loop *loops;
  Plan doubted;   /* the undecided components alone */
  Levels scaled;  /* its levels */
  Levels *levels; /* the plan's, while they are being found */
  Quotient quotient;
  Solution solution;
  Pool pool;
} Court;

static double noise_of(const Plan *plan, int64_t pair) {
  return plan->noise ? plan->noise[pair] : 0;
}

static bool may_gain(const Plan *plan, int64_t pair) {
  return plan->reward[pair] != 0 && plan->reward[pair] > -noise_of(plan, pair);
}

static Loop *loop_of(const Court *court, int32_t state) {
  return &court->loops[court->components.of[state]];
}

static bool has_verdict(const Court *court, int32_t state, Verdict verdict) {
  return court->components.of[state] != NO_COMPONENT && loop_of(court, state)->verdict == verdict;
}

/* Also marks the pairs that surely lose nothing. */
static void measure_loops(Court *court, bool *harmless) {
  const Plan *plan = court->plan;
  for (int64_t pair = 0; pair < court->t->pairs; pair++) {
    if (!court->components.inside[pair])
      continue;
    Loop *loop = loop_of(court, plan->arrivals.lists.state_of[pair]);
    loop->verdict = may_gain(plan, pair) ? UNDECIDED : loop->verdict;
    loop->size = larger(loop->size, fabs(plan->reward[pair]));
    loop->gain = larger(loop->gain, plan->reward[pair]);
    loop->noise = larger(loop->noise, noise_of(plan, pair));
    harmless[pair] = plan->reward[pair] == 0 || plan->reward[pair] > noise_of(plan, pair);
  }
}

/* A loop with a gain and no loss is gone round by heading for the gain. */
static bool judge_by_signs(Court *court) {
  Plan *plan = court->plan;
  bool *gaining = court->verdicts->gaining;
  bool *harmless = pool_zeros(&court->pool, court->t->pairs, sizeof(bool));
  if (!harmless)
    return false;
  measure_loops(court, harmless);
  EndComponents sure = find_end_components(court->t, harmless, &plan->arrivals, &court->pool);
  for (int64_t pair = 0; !court->pool.failed && pair < court->t->pairs; pair++) {
    int32_t s = plan->arrivals.lists.state_of[pair];
    if (sure.inside[pair] && plan->reward[pair] > 0 && !gaining[s]) {
      gaining[s] = true;
      plan->choice[s] = (int32_t)(pair - court->t->first_pair[s]);
      loop_of(court, s)->verdict = GAINING;
    }
  }
  return !court->pool.failed && attract(&plan->arrivals, sure.inside, gaining, plan->choice) &&
         attract(&plan->arrivals, court->components.inside, gaining, plan->choice);
}

/* Divides each undecided component's rewards by its size. Gives whether there is any. */
static bool isolate_undecided(Court *court, double *reward) {
  bool any = false;
  for (int32_t s = 0; s < court->t->states; s++) {
    bool undecided = court->verdicts->undecided[s] = has_verdict(court, s, UNDECIDED);
    court->doubted.fixed[s] = undecided ? NAN : -INFINITY;
    if (!undecided)
      continue;
    any = true;
    loop_of(court, s)->values = EMPTY_SPAN;
    for (int64_t pair = court->t->first_pair[s]; pair < court->t->first_pair[s + 1]; pair++)
      reward[pair] = court->plan->reward[pair] / loop_of(court, s)->size;
    if (court->doubted.levels)
      court->scaled.height[s] = court->plan->levels->height[s] / loop_of(court, s)->size;
  }
  return any;
}

static void weigh_values(Court *court, double leak) {
  for (int32_t s = 0; s < court->t->states; s++) {
    if (!is_open(&court->doubted, s))
      continue;
    Interval bounds =
        solution_bounds(&court->quotient.problem, &court->solution, node_of(&court->quotient, s));
    loop_of(court, s)->values =
        span_join(loop_of(court, s)->values, (Span){bounds.low, bounds.high});
  }
  for (Loop *loop = court->loops; loop < court->loops + court->components.count; loop++) {
    double doubt = (loop->noise / loop->size + 8 * UNIT_ROUNDOFF) / leak;
    if (loop->verdict == UNDECIDED && (loop->values.low > doubt || loop->values.high < -doubt))
      loop->verdict = loop->values.low > doubt ? GAINING : LOSING;
  }
}

static Status solve_at(Court *court, double leak, double tolerance, Error *error) {
  quotient_release(&court->quotient);
  solution_release(&court->solution);
  if (!make_quotient(&court->doubted, &court->quotient))
    return fail_no_memory(error);
  court->quotient.problem.discount = 1 - leak;
  SolveOptions options = {
      .tolerance = tolerance, .relative_tolerance = 1e-14, .host = *court->host};
  return solve(&court->quotient.problem, &options, &court->solution, error);
}

static Status judge_at(Court *court, double leak, Error *error) {
  TRY(solve_at(court, leak, larger(1e-3, 1e-14 / leak), error));
  weigh_values(court, leak);
  if (!lift_choice(&court->quotient, court->solution.choice, court->plan->choice))
    return fail_no_memory(error);
  for (int32_t s = 0; s < court->t->states; s++)
    court->verdicts->gaining[s] = has_verdict(court, s, GAINING);
  return STATUS_OK;
}

static Status judge_by_discounts(Court *court, double *reward, Error *error) {
  for (int bits = FIRST_LEAK; isolate_undecided(court, reward) && bits <= LAST_LEAK;
       bits += LEAK_STEP)
    TRY(judge_at(court, ldexp(1, -bits), error));
  return STATUS_OK;
}

/* A huge penalty on an action that need not be taken hides the other rewards. But a policy that
 * nearly breaks even loses no more a step than the greatest gain, so that will do as the size
 * which rounding is measured by. Gives whether it is much less in some undecided component. */
static bool look_past_penalties(Court *court) {
  bool any = false;
  for (Loop *loop = court->loops; loop < court->loops + court->components.count; loop++) {
    if (loop->verdict == UNDECIDED && loop->gain > 0 && loop->gain < loop->size / 16) {
      loop->size = larger(loop->gain, 1e-280 * loop->size);
      any = true;
    }
  }
  return any;
}

/* Narrows `likely` to the loops that are neither free nor proved level, and adds the pairs of the
 * level ones to `level`. */
static Status sift(Court *court, bool *likely, bool *level, Error *error) {
  const Plan *plan = court->plan;
  Pool pool = {0};
  LoopList list = list_loops(&plan->arrivals, likely, &pool);
  bool *pays = pool_zeros(&pool, list.components.count, sizeof(bool));
  bool *proved = pool_zeros(&pool, list.components.count, sizeof(bool));
  for (int64_t pair = 0; !pool.failed && pair < court->t->pairs; pair++) {
    int32_t loop = list.components.of[plan->arrivals.lists.state_of[pair]];
    if (list.components.inside[pair] && plan->reward[pair] != 0)
      pays[loop] = proved[loop] = true;
  }
  Status status =
      pool.failed ? fail_no_memory(error)
                  : prove_level(court->question, &list, court->host, proved, court->levels, error);
  for (int64_t pair = 0; status == STATUS_OK && pair < court->t->pairs; pair++) {
    int32_t loop = list.components.of[plan->arrivals.lists.state_of[pair]];
    level[pair] |= list.components.inside[pair] && proved[loop];
    likely[pair] = list.components.inside[pair] && pays[loop] && !proved[loop];
  }
  pool_release(&pool);
  return status;
}

/* By the discounted values, which are near to heights. Gives whether it dropped any. */
static bool drop_losing_pairs(const Court *court, double most_loss, bool *likely) {
  const Rows *rows = &court->t->rows;
  const double *values = court->solution.values;
  bool any = false;
  for (int64_t pair = 0; pair < court->t->pairs; pair++) {
    if (!likely[pair] || court->plan->free.inside[pair])
      continue;
    double own = values[node_of(&court->quotient, court->plan->arrivals.lists.state_of[pair])];
    double gain = court->doubted.reward[pair];
    for (Extent row = entries_of_pair(court->t, pair); row.first < row.end; row.first++)
      gain += rows->probability[row.first] *
              (values[node_of(&court->quotient, rows->successor[row.first])] - own);
    likely[pair] = gain >= -most_loss;
    any |= !likely[pair];
  }
  return any;
}

/* Tries each undecided component whole, and then ever fewer of its pairs. */
static Status find_level_pairs(Court *court, bool *likely, bool *level, Error *error) {
  for (int64_t pair = 0; pair < court->t->pairs; pair++)
    likely[pair] = court->components.inside[pair] &&
                   court->verdicts->undecided[court->plan->arrivals.lists.state_of[pair]];
  TRY(sift(court, likely, level, error));
  if (court->t->pairs == court->t->states || !memchr(likely, true, (size_t)court->t->pairs))
    return STATUS_OK;
  TRY(solve_at(court, ldexp(1, -LAST_LEAK), ldexp(1, -LAST_LOSS), error));
  for (int bits = FIRST_LOSS; bits <= LAST_LOSS; bits += LOSS_STEP)
    if (drop_losing_pairs(court, ldexp(1, -bits), likely))
      TRY(sift(court, likely, level, error));
  return STATUS_OK;
}

static double height_noise(const Levels *levels, int32_t s) {
  return level_of(levels, s) == NO_COMPONENT
             ? 0
             : 2 * levels->doubt[s] + 8 * UNIT_ROUNDOFF * fabs(levels->height[s]);
}

/* A component that has nothing but a level loop is decided. In the others, heights add noise. */
static void adopt_levels(Court *court, const Levels *levels) {
  Plan *plan = court->plan;
  plan->levels = levels;
  for (int32_t s = 0; s < court->t->states; s++) {
    if (level_of(levels, s) != NO_COMPONENT) {
      plan->free.of[s] = NO_COMPONENT;
      loop_of(court, s)->verdict = LOSING;
    }
  }
  for (int64_t pair = 0; pair < court->t->pairs; pair++) {
    int32_t s = plan->arrivals.lists.state_of[pair];
    plan->free.inside[pair] |= levels->list.components.inside[pair];
    if (!court->verdicts->undecided[s] || !court->components.inside[pair])
      continue;
    Loop *loop = loop_of(court, s);
    loop->verdict = plan->free.inside[pair] ? loop->verdict : UNDECIDED;
    loop->noise = larger(loop->noise, noise_of(plan, pair) + height_noise(levels, s));
  }
}

static Status find_levels(Court *court, Error *error) {
  Plan *plan = court->plan;
  bool *likely = pool_array(&court->pool, court->t->pairs, sizeof(bool));
  bool *level = pool_zeros(&court->pool, court->t->pairs, sizeof(bool));
  double *height = pool_array(&court->pool, court->t->states, sizeof(double));
  Levels *levels = court->levels = open_levels(court->t->states, &plan->pool);
  if (court->pool.failed || !levels)
    return fail_no_memory(error);
  TRY(find_level_pairs(court, likely, level, error));
  if (!memchr(level, true, (size_t)court->t->pairs))
    return STATUS_OK;
  levels->list = list_loops(&plan->arrivals, level, &plan->pool);
  if (plan->pool.failed)
    return fail_no_memory(error);
  TRY(measure_levels(court->question, plan, court->host, levels, error));
  adopt_levels(court, levels);
  court->scaled = (Levels){levels->list, height, .doubt = levels->doubt};
  court->doubted.levels = &court->scaled;
  return STATUS_OK;
}

/* What is beyond double precision here stays undecided. */
static Status judge_without_levels(Court *court, double *reward, Error *error) {
  if (!court->question->model ||
      !memchr(court->verdicts->undecided, true, (size_t)court->t->states))
    return STATUS_OK;
  Status status = find_levels(court, error);
  if (status == STATUS_OK && court->plan->levels)
    return judge_by_discounts(court, reward, error);
  return status == STATUS_INVALID ? STATUS_OK : status;
}

static Status hear(Court *court, Error *error) {
  Plan *plan = court->plan;
  court->components = find_end_components(court->t, plan->usable, &plan->arrivals, &court->pool);
  if (!court->pool.failed && court->components.count == 0)
    return STATUS_OK;
  court->loops = pool_zeros(&court->pool, court->components.count, sizeof(Loop));
  double *reward = pool_array(&court->pool, court->t->pairs, sizeof(double));
  court->doubted = (Plan){court->t,
                          reward,
                          NULL,
                          plan->arrivals,
                          .fixed = pool_array(&court->pool, court->t->states, sizeof(double)),
                          .usable = court->components.inside,
                          .free = plan->free};
  if (court->pool.failed || !judge_by_signs(court))
    return fail_no_memory(error);
  TRY(judge_by_discounts(court, reward, error));
  if (look_past_penalties(court))
    TRY(judge_by_discounts(court, reward, error));
  return judge_without_levels(court, reward, error);
}

Status judge_loops(const Question *question, Plan *plan, const Host *host, Verdicts *verdicts,
                   Error *error) {
  bool any = false;
  for (int64_t pair = 0; !any && pair < plan->transitions->pairs; pair++)
    any = plan->usable[pair] && may_gain(plan, pair);
  Court court = {question, plan, plan->transitions, host, .verdicts = verdicts};
  Status status = any ? hear(&court, error) : STATUS_OK;
  quotient_release(&court.quotient);
  solution_release(&court.solution);
  pool_release(&court.pool);
  return status;
}
