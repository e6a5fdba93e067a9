/* The statistics and the random stream of a simulation, for episodes that Lua runs itself. */
#pragma once

#include "binding/binding.h"
#include "simulate/estimate.h"

/* Pushes a table with the estimate's fields. */
void push_estimate(lua_State *L, const Estimate *estimate);
