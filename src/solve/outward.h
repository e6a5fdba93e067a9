/* A guess at the optimal values, made outward from the goals as Dijkstra's search would.
 *
 * Iteration carries news of a goal only a few states a round, since states that have not heard it
 * have no reason to prefer an action. This carries it everywhere at once. */
#pragma once

#include "model/transitions.h"

/* A goal is a terminal state, or one with an action that surely stays. It gives false, and leaves
 * the values alone, where there is none or the search would take too much memory. */
bool guess_outward(const Problem *problem, double *values);
