#include "simulate/range.h"

/* 1 + discount + ... + discount^(steps - 1), without cancellation near a discount of 1. */
static double annuity(double discount, int64_t steps) {
  if (discount == 1 || steps <= 1)
    return (double)steps;
  return -expm1((double)steps * log(discount)) / (1 - discount);
}

/* `reward` for so many steps and then `rest`. A limit of -infinity marks what cannot happen. */
static double run_of(double reward, double discount, int64_t steps, double rest) {
  if (steps == 0)
    return rest;
  if (reward == -INFINITY || rest == -INFINITY)
    return -INFINITY;
  double weight = pow(discount, (double)steps);
  return reward * annuity(discount, steps) + (weight > 0 ? weight * rest : 0);
}

/* A run is monotone in its length, so the best episode ends first, last or not at all. */
static double most(double going_on, double ending, double discount, int64_t steps, double after) {
  double ended = fmax(ending, run_of(going_on, discount, steps - 1, ending));
  return fmax(ended, run_of(going_on, discount, steps, after));
}

static double range_size(Range range) {
  return range.low <= range.high ? fmax(fabs(range.low), fabs(range.high)) : 0;
}

Returns returns_of(Range values) {
  return (Returns){values, range_size(values), 1};
}

Returns returns_before(Pay pay, int64_t steps, Returns after) {
  double discount = pay.discount;
  return (Returns){
      .range = {-most(-pay.going_on.low, -pay.ending.low, discount, steps, -after.range.low),
                most(pay.going_on.high, pay.ending.high, discount, steps, after.range.high)},
      .size = most(range_size(pay.going_on), range_size(pay.ending), discount, steps, after.size),
      .terms = after.terms + (double)steps,
  };
}

static double endless_most(double going_on, double ending, double discount) {
  if (discount < 1)
    return fmax(ending, going_on / (1 - discount));
  if (going_on > 0)
    return INFINITY;
  /* An episode that never ends has at most its first reward. */
  return fmax(ending, going_on);
}

Range endless_range(Pay pay) {
  return (Range){-endless_most(-pay.going_on.low, -pay.ending.low, pay.discount),
                 endless_most(pay.going_on.high, pay.ending.high, pay.discount)};
}
