/* For policies that sweeps are too slow for: PETSc's flexible GMRES on I - γP, preconditioned on
 * each rank's block by the linear solver of one process. Every rank makes the same calls. */
#pragma once

#include "cluster/halo.h"
#include "linear/chain.h"

typedef struct Krylov Krylov;

/* The chain and the halo outlive it. NULL on every rank if memory ran out on any. */
Krylov *krylov_open(const Chain *chain, const Halo *halo);
void krylov_close(Krylov *krylov);

/* Overwrites a residual of the chain's policy with a correction to the values, which leaves about
 * `part` of it. Gives false if it fell short of that. The correction is finite in any case. */
bool krylov_correct(Krylov *krylov, double *residual, double part);
