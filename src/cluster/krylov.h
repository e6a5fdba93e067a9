/* For policies that sweeps are too slow for: PETSc's flexible GMRES on I - γP. Every rank makes the
 * same calls. */
#pragma once

#include <petscksp.h>

#include "cluster/preconditioner.h"

/* Start from {0}. It must not move once it is open. */
typedef struct {
  const Halo *halo;
  Blocks blocks;
  bool blocks_have_lost;
  /* The rest is for one policy. */
  KSP solver;
  Vec given, found;
  bool may_use_multigrid, uses_multigrid;
} Krylov;

/* The chain and the halo outlive it. False on every rank if memory ran out on any. */
bool krylov_open(Krylov *self, const Chain *chain, const Halo *halo);
void krylov_close(Krylov *self);

/* Comes before the chain's policy changes. */
void krylov_forget_policy(Krylov *self);

/* Overwrites a residual of the chain's policy with a correction to the values, which leaves about
 * `part` of it. Gives false if it fell short of that. The correction is finite in any case. */
bool krylov_correct(Krylov *self, double *residual, double part);
