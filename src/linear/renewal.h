/* Exact evaluation of a policy that moves one way through the states, but for jumps back to a few:
 * ageing and replacement, stock that runs down, a cycle. One pass writes each value in terms of the
 * values of those few, which a small dense system then gives. */
#pragma once

#include "base/host.h"
#include "base/memory.h"
#include "model/transitions.h"

/* Start from {0}. */
typedef struct {
  double *terms;
  int width; /* the room for each state in `terms` */
  Pool pool;
} Renewal;

/* The policy's values, with `gain` taken from every reward. It gives false, soon and with the
 * values unchanged, for a policy of another shape or for lack of memory. */
bool solve_renewal(Renewal *renewal, const Problem *problem, const int32_t *choice, double gain,
                   const Host *host, double *values);
