/* Solves one strongly connected system by the cheapest means that works: elimination where it is
 * cheap, Gauss-Seidel while that is quick, and otherwise Krylov steps on aggregation multigrid. */
#pragma once

#include "base/host.h"
#include "linear/system.h"

/* Gives an x whose residual, times the diagonal, should be at most `target` in size. It may use up
 * `b`. False if memory ran out. */
bool multigrid_solve(const System *system, double *b, double target, const Host *host, double *x);
