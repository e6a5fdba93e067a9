/* Where a set of states can be reached, must be, or can be for certain. `usable` says which pairs
 * count, all of which the arrivals list. Each function gives false if memory ran out. */
#pragma once

#include "graph/end_components.h"

/* Adds to `reached` the states from which some policy may come to it. Unless NULL, `choice` gets
 * such an action for each state added, and `order` all the reached states, nearest first. Where no
 * usable pair leads out of the result, those actions come to the set for certain. NULL allows
 * every pair. */
bool attract(const Arrivals *arrivals, const bool *usable, bool *reached, int32_t *choice,
             int32_t *order);

/* Adds to `reached` the states from which every policy may come to it, and makes every pair that
 * may enter the result unusable. A state with no usable pair is not added. */
bool force(const Arrivals *arrivals, bool *usable, bool *reached);

/* Adds to `lost` the states from which no policy comes to `goal` for certain, and makes every pair
 * that may enter them unusable. `loops` are the end components of the usable pairs, or NULL. */
bool find_lost(const Arrivals *arrivals, const EndComponents *loops, const bool *goal, bool *usable,
               bool *lost);

/* The position of a state's first pair among those marked, or 0 if it has none. */
int32_t first_marked(const Transitions *t, const bool *marked, int32_t state);
