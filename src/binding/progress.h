/* The line on a terminal that shows how long work is going. */
#pragma once

#include "binding/binding.h"

/* While Lua has work under way on a terminal, a host whose polls also draw the line; otherwise the
 * same host. Only the outermost work may tell how far it has come. */
Host with_progress(lua_State *L, Host host);
