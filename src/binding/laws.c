/* The loops of bellman.distributions, whose arguments the Lua modules have checked. */
#include "binding/settings.h"
#include "binding/view.h"
#include "laws/counts.h"
#include "laws/normal.h"

/* Makes the value at the top of the stack an outcome, in that place of the list under it. */
static void put_outcome(lua_State *L, lua_Integer place, double chance) {
  lua_createtable(L, 2, 0);
  lua_insert(L, -2);
  lua_rawseti(L, -2, 1);
  lua_pushnumber(L, chance);
  lua_rawseti(L, -2, 2);
  lua_rawseti(L, -2, place);
}

/* (law, min, its tail, max, its tail) */
static int count_law(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  CountLaw law = {number_setting(L, 1, "base"),
                  number_setting(L, 1, "slope"),
                  number_setting(L, 1, "scale"),
                  integer_setting(L, 1, "mode"),
                  integer_setting(L, 1, "last"),
                  number_setting(L, 1, "hazard"),
                  {luaL_checkinteger(L, 2), luaL_checknumber(L, 3)},
                  {luaL_checkinteger(L, 4), luaL_checknumber(L, 5)}};
  Counts counts = counts_extent(&law);
  if (counts.last < counts.first)
    raise_error(L, "%s: this distribution spreads over more than %d values; count in larger units",
                lua_getfield(L, 1, "name") ? lua_tostring(L, -1) : "", MOST_COUNTS_A_SIDE);
  counts.chance = push_array(L, counts.last - counts.first + 1, sizeof(double));
  counts = counts_tabulate(&law, counts);
  lua_createtable(L, (int)(counts.last - counts.first + 1), 0);
  for (int64_t i = 0; i <= counts.last - counts.first; i++) {
    lua_pushinteger(L, counts.first + i);
    put_outcome(L, i + 1, counts.chance[i]);
  }
  return 1;
}

static int list_size(lua_State *L, int list) {
  luaL_checktype(L, list, LUA_TTABLE);
  return (int)luaL_len(L, list);
}

static double number_in(lua_State *L, int list, int i) {
  lua_geti(L, list, i + 1);
  double number = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return number;
}

/* (points, means, sd). Gives a list of the points' chances for each mean. */
static int normal_rows(lua_State *L) {
  int count = list_size(L, 1), rows = list_size(L, 2);
  double sd = luaL_checknumber(L, 3);
  double *points = push_array(L, 2LL * count, sizeof *points), *chance = points + count;
  for (int i = 0; i < count; i++)
    points[i] = number_in(L, 1, i);
  lua_createtable(L, rows, 0);
  for (int row = 0; row < rows; row++) {
    normal_cells(points, count, number_in(L, 2, row), sd, chance);
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
      lua_pushnumber(L, chance[i]);
      lua_rawseti(L, -2, i + 1);
    }
    lua_rawseti(L, -2, row + 1);
  }
  return 1;
}

/* (points, chances) */
static int pair_up(lua_State *L) {
  int count = list_size(L, 2);
  lua_createtable(L, count, 0);
  for (int i = 0, listed = 0; i < count; i++) {
    double chance = number_in(L, 2, i);
    if (chance > 0) {
      lua_geti(L, 1, i + 1);
      put_outcome(L, ++listed, chance);
    }
  }
  return 1;
}

void open_laws(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"count_law", count_law}, {"normal_rows", normal_rows}, {"pair_up", pair_up}, {0}};
  luaL_setfuncs(L, functions, 0);
}
