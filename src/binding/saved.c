/* Reading saved results back: the rows of a table, or the events of JSON, each handed to Lua. */
#include "binding/formats.h"
#include "binding/keys.h"
#include "formats/amount.h"
#include "formats/headings.h"
#include "formats/json.h"
#include "formats/literal.h"

enum { PATH = 1, TAKE };

typedef struct {
  lua_State *L;
  Records records;
  Headings headings;
  Notation notation;
  double value, bias;
  const JsonEvent *event;
} Reader;

static Cell cell_of(const Reader *r, Role role) {
  int column = r->headings.column[role];
  return column >= 0 && column < r->records.count ? r->records.cells[column] : (Cell){"", 0};
}

/* Pushes nil for an empty cell. */
static void push_cell(lua_State *L, Cell cell) {
  KeyBuffer buffer;
  cell_to_key(cell, &buffer);
  if (cell.length == 0 || buffer.overflowed)
    lua_pushnil(L);
  else
    push_key(L, key_of(&buffer));
}

/* Pushes a list of {action, probability}, or nil if the cell is no mix. */
static void push_mix(lua_State *L, Cell cell) {
  const char *end = cell.text + cell.length,
             *at = cell.length > 0 && *cell.text == '{' ? cell.text : NULL;
  lua_newtable(L);
  for (int i = 1; at && *at != '}'; i++) {
    KeyBuffer action;
    double probability = 0;
    if (!(at = read_mix_entry(at, end, &action, &probability)))
      break;
    lua_createtable(L, 2, 0);
    push_key(L, key_of(&action));
    lua_rawseti(L, -2, 1);
    lua_pushnumber(L, probability);
    lua_rawseti(L, -2, 2);
    lua_rawseti(L, -2, i);
  }
  if (!at || at + 1 != end) {
    lua_pop(L, 1);
    lua_pushnil(L);
  }
}

static int hand_row(lua_State *L) {
  const Reader *r = lua_touserdata(L, 1);
  lua_pushinteger(L, r->records.line);
  push_cell(L, cell_of(r, COLUMN_STATE));
  lua_pushnumber(L, r->value);
  push_cell(L, cell_of(r, COLUMN_ACTION));
  push_mix(L, cell_of(r, COLUMN_ACTION));
  lua_pushnumber(L, r->bias);
  lua_settop(L, lua_gettop(L) - (r->headings.column[COLUMN_BIAS] < 0));
  lua_call(L, lua_gettop(L) - 2, 0);
  return 0;
}

static Status read_number(Reader *r, Role role, double *number, Error *error) {
  int column = r->headings.column[role];
  if (column >= r->records.count || r->records.count > r->headings.count)
    return fail_in_row(error, &r->records, -1, "it has %d cells under %d headings",
                       r->records.count, r->headings.count);
  return column < 0 ? STATUS_OK
                    : read_amount(&r->notation, &r->records, column, false, number, error);
}

static Status read_rows(Reader *r, Error *error) {
  for (;;) {
    TRY(records_next(&r->records, error));
    if (r->records.count == 0)
      break;
    TRY(read_number(r, COLUMN_VALUE, &r->value, error));
    TRY(read_number(r, COLUMN_BIAS, &r->bias, error));
    TRY(call_guarded(r->L, hand_row, r, TAKE));
  }
  bool again = false;
  TRY(notation_settle(&r->notation, r->records.delimiter, &again, error));
  return again ? fail(error, "its values have marks between their thousands") : STATUS_OK;
}

static bool finds_result(Reader *r, const char *path, const Host *host) {
  Error ignored;
  const ColumnChoice choices[COLUMN_ROLES] = {0};
  return records_open(path, NULL, host, &r->records, &ignored) == STATUS_OK &&
         headings_find(&r->records, choices, 1 << COLUMN_VALUE | 1 << COLUMN_NEXT, &r->headings,
                       &ignored) == STATUS_OK &&
         r->headings.column[COLUMN_NEXT] < 0 && r->headings.column[COLUMN_PROBABILITY] < 0;
}

static int core_read_result_rows(lua_State *L) {
  const char *path = luaL_checkstring(L, PATH);
  lua_settop(L, TAKE);
  Host host = lua_host(L, 0);
  Reader reader = {.L = L};
  Error error;
  bool found = finds_result(&reader, path, &host);
  Status status = found ? read_rows(&reader, &error) : STATUS_OK;
  records_close(&reader.records);
  check_guarded(L, TAKE, status, &error);
  lua_pushboolean(L, found);
  return 1;
}

static int hand_event(lua_State *L) {
  static const char *const kinds[] = {"value", "value",  "value", "value", "value",
                                      "name",  "object", "array", "end"};
  const JsonEvent *event = ((const Reader *)lua_touserdata(L, 1))->event;
  Cell text = event->text;
  KeyBuffer number;
  key_clear(&number);
  lua_pushstring(L, kinds[event->kind]);
  if (event->kind == JSON_NUMBER &&
      read_number_literal(text.text, text.text + text.length, &number))
    push_key(L, key_of(&number));
  else if (event->kind == JSON_FALSE || event->kind == JSON_TRUE)
    lua_pushboolean(L, event->kind == JSON_TRUE);
  else if (event->kind != JSON_NULL)
    lua_pushlstring(L, text.text, text.length);
  lua_call(L, lua_gettop(L) - 2, 0);
  return 0;
}

static Status take_event(void *reader, const JsonEvent *event, Error *error) {
  (void)error;
  ((Reader *)reader)->event = event;
  return call_guarded(((Reader *)reader)->L, hand_event, reader, TAKE);
}

static int core_read_json(lua_State *L) {
  const char *path = luaL_checkstring(L, PATH);
  lua_settop(L, TAKE);
  Host host = lua_host(L, 0);
  Error error;
  check_guarded(L, TAKE, json_read(path, &host, take_event, &(Reader){.L = L}, &error), &error);
  return 0;
}

void open_saved(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"read_result_rows", core_read_result_rows}, {"read_json", core_read_json}, {0}};
  luaL_setfuncs(L, functions, 0);
}
