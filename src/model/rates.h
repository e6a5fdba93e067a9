/* Models in continuous time. Their rows hold rates, their `expected` payoffs are by the unit of
 * time, and what an outcome pays is a lump sum. The solvers are given the uniformised model
 * instead: one that steps at the ticks of a clock which is faster than every state.
 * docs/continuous-time.md has the mathematics. */
#pragma once

#include "model/model.h"

/* No row may be empty, so that of a pair with no way to move has one entry with this rate. The
 * entry stands for nothing. */
#define STILL_RATE 0x1p-900

/* What a pair pays by the unit of time, without its lump sums. */
static inline double step_flow(const Step *step, const Payoff *payoff) {
  return (step->by_outcome && payoff->by_outcome ? payoff->by_pair : payoff->expected)[step->pair];
}

static inline double step_lump(const Step *step, const Payoff *payoff, int64_t entry) {
  return step->by_outcome && payoff->by_outcome ? payoff->by_outcome[entry] : 0;
}

/* The sum of a pair's rates, with those that lead back to its own state. */
double step_rate(const Step *step);

/* Also sets `discount`, to the discount over one unit of time. */
void model_set_discount_rate(Model *model, double rate);

typedef struct {
  Transitions transitions;
  Problem problem;  /* its rewards are maximised */
  double rate;      /* of the clock; a power of 2 where there is no discount */
  double step_time; /* what a step pays for one of reward by the unit of time */
} Uniformised;

/* The bytes of a uniformised model, with the arrays that follow it. */
int64_t uniformised_bytes(const Model *model);

/* Fills so many bytes. The result borrows from the model. Rates too far apart are a failure. */
Status uniformise(const Model *model, Uniformised *steps, Error *error);
