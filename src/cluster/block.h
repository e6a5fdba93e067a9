/* A rank's share as a problem in its own right, in which the ghosts are terminal states. The
 * solvers of one process then serve for it as they are. */
#pragma once

#include "base/memory.h"
#include "model/transitions.h"

/* Start from {0}. It borrows the share's rows. */
typedef struct {
  Transitions transitions;
  Problem problem;
  double *reward; /* the share's pairs and then the ghosts' values; zeros at first */
  Pool pool;
} Block;

/* The caller tests the block's pool, and in the end releases it. */
void block_open(Block *block, const Problem *share);
