/* The native module, bellman.core: the sum of the binding's parts. */
#include <limits.h>
#include <stdlib.h>

#include "base/allowance.h"
#include "binding/binding.h"
#include "binding/bundled.h"
#include "binding/replacement.h"
#include "kernel/kernel.h"

/* Each adds its functions to the table on top of the stack. */
void open_errors(lua_State *L);
void open_locale(lua_State *L);
void open_sets(lua_State *L);
void open_model(lua_State *L);
void open_callbacks(lua_State *L);
void open_build(lua_State *L);
void open_with(lua_State *L);
void open_parcel(lua_State *L);
void open_workers(lua_State *L);
void open_formats(lua_State *L);
void open_arrays(lua_State *L);
void open_saved(lua_State *L);
void open_checkers(lua_State *L);
void open_views(lua_State *L);
void open_values(lua_State *L);
void open_tables(lua_State *L);
void open_policy(lua_State *L);
void open_operators(lua_State *L);
void open_solution(lua_State *L);
void open_axes(lua_State *L);
void open_decisions(lua_State *L);
void open_tiles(lua_State *L);
void open_moves(lua_State *L);
void open_screen(lua_State *L);
void open_solving(lua_State *L);
void open_budget(lua_State *L);
void open_conduct(lua_State *L);
void open_total(lua_State *L);
void open_chain(lua_State *L);
void open_laws(lua_State *L);
void open_simulation(lua_State *L);
void open_simulator(lua_State *L);
void open_stepping(lua_State *L);
void open_fingerprint(lua_State *L);
void open_checkpoint(lua_State *L);
void open_progress(lua_State *L);
void open_scratch(lua_State *L);

void define_class(lua_State *L, const char *name, const luaL_Reg *metamethods) {
  luaL_newmetatable(L, name);
  luaL_setfuncs(L, metamethods, 0);
  lua_pushstring(L, name);
  lua_setfield(L, -2, "__metatable");
}

static int core_clock(lua_State *L) {
  lua_pushnumber(L, clock_seconds());
  return 1;
}

static int core_kernel(lua_State *L) {
  lua_pushstring(L, best_kernel()->name);
  return 1;
}

static int core_executable(lua_State *L) {
  char path[PATH_MAX];
  lua_pushstring(L, realpath("/proc/self/exe", path));
  return 1;
}

static int core_real_path(lua_State *L) {
  char path[PATH_MAX];
  lua_pushstring(L, realpath(luaL_checkstring(L, 1), path));
  return 1;
}

__attribute__((visibility("default"))) int luaopen_bellman_core(lua_State *L) {
  static const luaL_Reg functions[] = {{"clock", core_clock},
                                       {"kernel", core_kernel},
                                       {"executable", core_executable},
                                       {"real_path", core_real_path},
                                       {0}};
  reserve_stack();
  luaL_newlib(L, functions);
  open_errors(L);
  open_locale(L);
  open_sets(L);
  open_model(L);
  open_callbacks(L);
  open_build(L);
  open_with(L);
  open_parcel(L);
  open_workers(L);
  open_formats(L);
  open_arrays(L);
  open_saved(L);
  open_checkers(L);
  open_views(L);
  open_values(L);
  open_tables(L);
  open_policy(L);
  open_operators(L);
  open_solution(L);
  open_axes(L);
  open_decisions(L);
  open_tiles(L);
  open_moves(L);
  open_screen(L);
  open_solving(L);
  open_budget(L);
  open_conduct(L);
  open_total(L);
  open_chain(L);
  open_laws(L);
  open_simulation(L);
  open_simulator(L);
  open_stepping(L);
  open_fingerprint(L);
  open_checkpoint(L);
  open_progress(L);
  open_scratch(L);
  open_bundled(L);
  open_replacement(L);
  return 1;
}
