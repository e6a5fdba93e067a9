/* The signs of the rewards decide most components. For the rest, the best gain a step lies between
 * the least and the greatest of (1 - γ) V over the component, for any discount γ. So the discounted
 * solver decides them, at discounts ever nearer to 1. */
#include "total/loops.h"

#include "kernel/kernel.h"
#include "solve/solve.h"
#include "total/quotient.h"

/* The last 1 - γ is 2^-44, since the rewards' own rounding decides any smaller gain. */
enum { FIRST_LEAK = 4, LEAK_STEP = 8, LAST_LEAK = 44 };

typedef enum { LOSING, UNDECIDED, GAINING } Verdict;

typedef struct {
  Verdict verdict;
  double size, gain, noise; /* the greatest of its pairs */
  Span values;              /* proved limits of its discounted values */
} Loop;

typedef struct {
  Plan *plan;
  const Transitions *t;
  const Host *host;
  Verdicts *verdicts;
  EndComponents components;
  Loop *loops;
  Plan doubted; /* the undecided components alone */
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

static Status judge_at(Court *court, double leak, Error *error) {
  quotient_release(&court->quotient);
  solution_release(&court->solution);
  if (!make_quotient(&court->doubted, &court->quotient))
    return fail_no_memory(error);
  court->quotient.problem.discount = 1 - leak;
  SolveOptions options = {
      .tolerance = larger(1e-3, 1e-14 / leak), .relative_tolerance = 1e-14, .host = *court->host};
  TRY(solve(&court->quotient.problem, &options, &court->solution, error));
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
  return look_past_penalties(court) ? judge_by_discounts(court, reward, error) : STATUS_OK;
}

Status judge_loops(Plan *plan, const Host *host, Verdicts *verdicts, Error *error) {
  bool any = false;
  for (int64_t pair = 0; !any && pair < plan->transitions->pairs; pair++)
    any = plan->usable[pair] && may_gain(plan, pair);
  Court court = {plan, plan->transitions, host, .verdicts = verdicts};
  Status status = any ? hear(&court, error) : STATUS_OK;
  quotient_release(&court.quotient);
  solution_release(&court.solution);
  pool_release(&court.pool);
  return status;
}
