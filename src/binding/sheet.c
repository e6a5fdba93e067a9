/* The tables of a file in Cassandra's format, for its reader in Lua. */
#include "formats/layers.h"

#include "binding/binding.h"

#define SHEET "bellman.sheet"

static Layers *check_sheet(lua_State *L, int index) {
  Layers *sheet = luaL_checkudata(L, index, SHEET);
  luaL_argcheck(L, sheet->key_count > 0, index, "the sheet is closed");
  return sheet;
}

static int close_sheet(lua_State *L) {
  layers_release(luaL_checkudata(L, 1, SHEET));
  return 0;
}

/* (sizes, start) */
static int core_sheet(lua_State *L) {
  lua_Integer count = luaL_len(L, 1);
  luaL_argcheck(L, count >= 2 && count <= MOST_KEYS + 1, 1, "too few or too many sizes");
  lua_settop(L, 2);
  Layers *start = lua_isnil(L, 2) ? NULL : check_sheet(L, 2);
  Layers *sheet = lua_newuserdatauv(L, sizeof *sheet, 1);
  *sheet = (Layers){.key_count = (int)count - 1, .start = start};
  luaL_setmetatable(L, SHEET);
  lua_pushvalue(L, 2);
  lua_setiuservalue(L, -2, 1);
  for (int i = 0; i < count; i++) {
    lua_geti(L, 1, i + 1);
    sheet->sizes[i] = (int32_t)luaL_checkinteger(L, -1);
    lua_pop(L, 1);
  }
  return 1;
}

/* A key that is false or left out is a wildcard. */
static void read_keys(lua_State *L, int first, int32_t *keys) {
  for (int i = 0; i <= MOST_KEYS; i++)
    keys[i] = lua_toboolean(L, first + i) ? (int32_t)luaL_checkinteger(L, first + i) : WILDCARD;
}

static void insist(lua_State *L, bool has_room) {
  if (!has_room)
    raise_error(L, "not enough memory");
}

/* (line, value, keys..., column) */
static int set_cell(lua_State *L) {
  int32_t keys[MOST_KEYS + 1];
  read_keys(L, 4, keys);
  insist(L, layers_set_cell(check_sheet(L, 1), keys, luaL_checknumber(L, 3), lua_tointeger(L, 2)));
  return 0;
}

/* (line, fill, kind, values, keys...) */
static int set_row(lua_State *L) {
  static const char *const kinds[] = {"plain", "diagonal", "reset", NULL};
  Layers *sheet = check_sheet(L, 1);
  int32_t keys[MOST_KEYS + 1];
  read_keys(L, 6, keys);
  int64_t line = lua_tointeger(L, 2);
  RowKind kind = (RowKind)luaL_checkoption(L, 4, "plain", kinds);
  luaL_checktype(L, 5, LUA_TTABLE);
  insist(L, layers_set_row(sheet, keys, kind, luaL_checknumber(L, 3), line));
  for (lua_pushnil(L); kind == ROW_PLAIN && lua_next(L, 5); lua_pop(L, 1)) {
    keys[sheet->key_count] = (int32_t)luaL_checkinteger(L, -2);
    insist(L, layers_set_cell(sheet, keys, luaL_checknumber(L, -1), line));
  }
  return 0;
}

static const LayerRow *check_row(lua_State *L, Layers *sheet) {
  int32_t keys[MOST_KEYS + 1];
  read_keys(L, 2, keys);
  const LayerRow *row = layers_row(sheet, keys);
  insist(L, row != NULL);
  return row;
}

/* (keys...) */
static int get_row(lua_State *L) {
  const LayerRow *row = check_row(L, check_sheet(L, 1));
  lua_pushnumber(L, row->fill);
  lua_createtable(L, 2 * (int)row->count, 0);
  for (int64_t i = 0; i < row->count; i++) {
    lua_pushinteger(L, row->cells[i].column);
    lua_rawseti(L, -2, 2 * i + 1);
    lua_pushnumber(L, row->cells[i].value);
    lua_rawseti(L, -2, 2 * i + 2);
  }
  return 2;
}

/* (keys...) */
static int get_sum(lua_State *L) {
  Layers *sheet = check_sheet(L, 1);
  const LayerRow *row = check_row(L, sheet);
  double sum = 0;
  for (int64_t i = 0; i < row->count; i++)
    sum += row->cells[i].value;
  lua_pushnumber(L, sum + (double)(sheet->sizes[sheet->key_count] - row->count) * row->fill);
  lua_pushinteger(L, row->line);
  return 2;
}

/* (keys..., column) */
static int get_cell(lua_State *L) {
  int32_t keys[MOST_KEYS + 1];
  read_keys(L, 2, keys);
  lua_pushnumber(L, layers_cell(check_sheet(L, 1), keys));
  return 1;
}

void open_sheet(lua_State *L) {
  static const luaL_Reg metamethods[] = {{"__gc", close_sheet}, {"__close", close_sheet}, {0}};
  static const luaL_Reg methods[] = {{"set_cell", set_cell}, {"set_row", set_row}, {"row", get_row},
                                     {"sum", get_sum},       {"cell", get_cell},   {0}};
  lua_pushcfunction(L, core_sheet);
  lua_setfield(L, -2, "sheet");
  define_class(L, SHEET, metamethods);
  luaL_newlib(L, methods);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
}
