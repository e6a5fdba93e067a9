/* Cassandra's format. Its reader is in Lua, so a hook shows libFuzzer which lines follow which. Any
 * error but one of the reader's own is a failure. Run it from the project's root. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

int luaopen_bellman_core(lua_State *L);

/* The limits are lowered so that every input is quick. */
static const char READER[] = "package.path = 'lua/?.lua;lua/?/init.lua'\n"
                             "local read = require('bellman.formats.cassandra').read\n"
                             "local grammar = require 'bellman.formats.cassandra.grammar'\n"
                             "grammar.limit, grammar.most_pairs = 500, 500\n"
                             "return function(path)\n"
                             "  local loaded, problem = pcall(read, path, {})\n"
                             "  if not loaded and not problem:find('cannot load ' .. path, 1, "
                             "true) then error(problem) end\n"
                             "end";

__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t steps[1 << 14];

__attribute__((no_sanitize("address"))) static void count_step(lua_State *L, lua_Debug *at) {
  static unsigned before;
  lua_getinfo(L, "S", at);
  unsigned here = ((unsigned)at->srclen * 1000 + (unsigned)at->currentline) * 2654435761U >> 16;
  steps[(here ^ before) % sizeof steps]++;
  before = here >> 1;
}

static void insist(lua_State *L, int outcome) {
  if (outcome == LUA_OK)
    return;
  (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
  abort();
}

static lua_State *start_lua(void) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  luaL_requiref(L, "bellman.core", luaopen_bellman_core, 0);
  insist(L, luaL_dostring(L, READER));
  lua_sethook(L, count_step, LUA_MASKLINE, 0);
  return L;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static lua_State *L;
  if (!L)
    L = start_lua();
  lua_pushvalue(L, -1);
  lua_pushstring(L, fuzz_file(0, data, size));
  insist(L, lua_pcall(L, 1, 0, 0));
  return 0;
}
