/* Evaluating a policy one strongly connected component at a time, each after those it leads to. */
#pragma once

#include "graph/components.h"
#include "linear/chain.h"

typedef struct {
  double gain;      /* taken from every reward */
  double target;    /* for the size of each state's residual */
  bool keeps_order; /* elimination is known to be cheap in the states' own order */
} Piecewise;

/* Moves `values` towards the policy's. False if memory ran out. */
bool solve_piecewise(const Chain *chain, Components *room, Piecewise task, double *values);
