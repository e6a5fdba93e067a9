#include "linear/sweeper.h"

#include <math.h>

enum { BURST = 8, LONG_REST = 12 };

/* Below this rate every sweep is measured, so as to stop at once. Above the other, extrapolation
 * is worth its passes over memory. */
static const double QUICK_RATE = 0.7;
static const double SLOW_RATE = 0.9;

static void sweep_plainly(Sweeper *sweeper, const Chain *chain, Sweeps *sweeps) {
  bool quick = sweeper->rate < QUICK_RATE;
  double first_width = 0;
  for (int k = 0; k < BURST && !sweeps->reached; k++) {
    bool measure = quick || k == 0 || k == BURST - 1;
    Span residual = chain_sweep(chain, sweeps->values, sweeps->spare, measure);
    swap_vectors(&sweeps->values, &sweeps->spare);
    sweeps->count++;
    if (!measure)
      continue;
    double width = residual.high - residual.low;
    if (k == 0)
      first_width = width;
    else
      sweeper->rate = pow(width / first_width, 1.0 / k);
    double narrowing = quick && sweeper->rate > 0 ? smaller(1, sweeper->rate) : 1;
    sweeps->residual = residual;
    sweeps->reached = !(width * narrowing > sweeps->target);
  }
}

bool sweep_burst(Sweeper *sweeper, const Chain *chain, Sweeps *sweeps) {
  Anderson *anderson = &sweeper->anderson;
  bool extrapolating = sweeper->rate >= SLOW_RATE && sweeps->count > 0 && sweeper->rest-- <= 0;
  if (extrapolating && !anderson_begin(anderson, sweeps->values))
    return false;
  sweep_plainly(sweeper, chain, sweeps);
  if (!extrapolating || sweeps->reached) {
    anderson_break(anderson);
    return true;
  }
  sweeper->failures = anderson_end(anderson, sweeps->values) ? 0 : sweeper->failures + 1;
  sweeper->rest = sweeper->failures > ANDERSON_DEPTH ? LONG_REST : 0;
  if (sweeper->rest > 0) {
    sweeper->failures = 0;
    anderson_forget(anderson);
  }
  return true;
}

double sweeps_needed(const Sweeper *sweeper, const Sweeps *sweeps, double width) {
  double now = sweeps->residual.high - sweeps->residual.low;
  return sweeper->rate < 1 ? log(width / now) / log(sweeper->rate) : INFINITY;
}
