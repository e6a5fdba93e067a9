/* A guess at the optimal values, made outward from the goals as Dijkstra's search would.
 *
 * Iteration carries news of a goal only a few states a round, since states that have not heard it
 * have no reason to prefer an action. This carries it everywhere at once. */
#pragma once

#include "model/transitions.h"

/* Whether there is a goal, a state that is terminal or has an action that surely stays, and the
 * search would take no more memory than the model. */
bool can_guess_outward(const Problem *problem);

/* Gives false, and leaves the values alone, if memory runs out. */
bool guess_outward(const Problem *problem, double *values);
