/* Joins a solver to its checkpoint's file. */
#pragma once

#include "binding/binding.h"
#include "solve/problem.h"

/* Where the settings have a `checkpoint`, reads it and gives a keeper that writes it; else NULL.
 * The keeper lasts while what this pushes is on the stack. */
const Keeper *push_keeper(lua_State *L, int settings);
