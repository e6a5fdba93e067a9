// What the interpreter's Lua half needs from the process: Ctrl-C, line editing and checked output.
#pragma once

#include <lua.h>

// Opens the module bellman.terminal, which lua/types/terminal.lua describes.
int open_terminal(lua_State *L);
