/* Solves one strongly connected system by the cheapest means that works: elimination where it is
 * cheap, Gauss-Seidel while that is quick, and otherwise BiCGStab on multigrid. */
#pragma once

#include "base/host.h"
#include "linear/system.h"

/* Gives an x whose residual should be at most `target` in size. The caller tests the pool. */
void solve_connected(System *system, const double *b, double target, const Host *host, Pool *pool,
                     double *x);
