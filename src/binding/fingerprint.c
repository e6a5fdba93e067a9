/* Fingerprints of models and of text, by which interrupted work knows its own files. */
#include "model/fingerprint.h"

#include "base/hash.h"
#include "binding/reading.h"
#include "binding/signs.h"
#include "binding/spread.h"

/* (model, policy, values, spread) */
static int core_fingerprint(lua_State *L) {
  lua_settop(L, 4);
  const Spread *spread = to_spread(L, 4);
  Numbering numbering = spread ? spread->numbering : (Numbering){0};
  Problem problem = check_problem(L, 1);
  Policy policy = lua_isnil(L, 2) ? (Policy){0} : push_policy(L, 1, 2);
  const double *values = lua_isnil(L, 3) ? NULL : push_values(L, 1, 3);
  uint64_t fingerprint = 0;
  Error error;
  raise_unless_ok(L, problem_fingerprint(&problem, policy, values, numbering, &fingerprint, &error),
                  &error);
  lua_pushinteger(L, (lua_Integer)(spread ? spread->sum(spread, fingerprint) : fingerprint));
  return 1;
}

static int core_hash(lua_State *L) {
  size_t length = 0;
  const char *text = luaL_checklstring(L, 1, &length);
  lua_pushinteger(L, (lua_Integer)XXH3_64bits(text, length));
  return 1;
}

void open_fingerprint(lua_State *L) {
  static const luaL_Reg functions[] = {{"fingerprint", core_fingerprint}, {"hash", core_hash}, {0}};
  luaL_setfuncs(L, functions, 0);
}
