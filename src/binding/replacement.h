#pragma once

#include <lua.h>

/* Sets the functions that lua/types/replacement.lua describes in the table on top. */
void open_replacement(lua_State *L);
