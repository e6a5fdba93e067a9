/* Gaussian elimination with no subtraction, after Grassmann, Taksar and Heyman: a pivot is the sum
 * of what leaves a state. So every digit survives, however long the chain takes to end. */
#pragma once

#include "base/memory.h"
#include "model/transitions.h"

/* Room that serves one chain after another. */
typedef struct {
  int64_t *first; /* of each state's row, once the states before it are eliminated */
  int32_t *successor;
  double *probability;
  int64_t successor_room, probability_room;
  double *dense; /* the row being reduced; zeros between uses */
  int32_t *later;
  int32_t later_count;
  double work; /* of the latest solve, in multiplications and steps */
} Elimination;

/* For up to `states` states. The caller tests the pool. */
Elimination elimination_open(Pool *pool, int32_t states);
void elimination_close(Elimination *room);

/* Solves x = b + Px for the chain that `choice` makes of `t`, in which the last state is the one
 * terminal and no state leads to itself. `b` is by pair. False where the work would pass `budget`,
 * memory ran out or the chain does not end.
 *
 * Where no b is negative and nothing underflows, x is right to 8 work roundings of itself. */
bool eliminate_states(Elimination *room, const Transitions *t, const int32_t *choice,
                      const double *b, double budget, double *x);
