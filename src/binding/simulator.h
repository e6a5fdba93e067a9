/* The statistics and the random stream of a simulation, for episodes that Lua runs itself. */
#pragma once

#include "binding/binding.h"
#include "simulate/estimate.h"

/* Pushes a table with the estimate's fields. `returns` may be NULL; it is sorted if the settings,
 * at the bottom of the stack, ask for quantiles. */
void push_estimate(lua_State *L, const Estimate *estimate, double *returns, int64_t episodes);
