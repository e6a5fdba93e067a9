/* Evaluating a policy one strongly connected component at a time, each after those it leads to. */
#pragma once

#include "graph/components.h"
#include "linear/chain.h"

/* Moves `values` to where the residual of each, less `gain`, should be at most `target` in size.
 * False if memory ran out. */
bool solve_piecewise(const Chain *chain, Components *room, double gain, double target,
                     double *values);
