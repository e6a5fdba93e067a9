#pragma once

#include <lua.h>

/* Sets bundled_source and bundled_names in the table on top of the stack. */
void open_bundled(lua_State *L);
