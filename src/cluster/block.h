/* A rank's share as a problem in its own right, in which the ghosts are terminal states. The
 * solvers of one process then serve for it as they are. */
#pragma once

#include "cluster/halo.h"

/* Start from {0}. It borrows the share's rows. */
typedef struct {
  Transitions transitions;
  Problem problem;
  double *reward; /* the share's pairs and then the ghosts' values; zeros at first */
  Pool pool;
} Block;

/* The caller tests the block's pool. */
void block_open(Block *block, const Problem *share);
void block_close(Block *block);

/* As guess_outward, for the whole model: each rank searches its block from what the others last
 * found, until that no longer changes. Every rank gets the same answer. */
bool guess_across(const Halo *halo, const Problem *share, double *values, const double *backup);
