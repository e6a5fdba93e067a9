/* What can pass between Lua states: plain values, and the builders of shares of a model. */
#pragma once

#include "binding/binding.h"
#include "model/builder.h"

__attribute__((visibility("default"))) int luaopen_bellman_core(lua_State *L);

/* Pushes an empty share object and gives the slot for the builder that it will own. */
Builder **push_share(lua_State *L);

/* The slot of the share at `index`, or NULL if it is anything else. */
Builder **to_share(lua_State *L, int index);

/* Pushes onto `to` a copy of a value of `from`, and raises on `to` if it is not plain. A share
 * moves, leaving the original empty. */
void copy_value(lua_State *from, int index, lua_State *to);
