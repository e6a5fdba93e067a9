#include "binding/record.h"

void record_hold(lua_State *L, Record *record, Key key, int first) {
  const uint8_t *at = key.bytes;
  int count = 0;
  record->count = 0;
  record->integers = true;
  if (*at++ != TOKEN_RECORD)
    return;
  for (; *at != TOKEN_END; count++) {
    Key name = key_read_value(&at), value = key_read_value(&at);
    if (count == RECORD_FIELDS || name.bytes[0] != TOKEN_STRING || value.bytes[0] >= TOKEN_LIST)
      return;
    push_key(L, name);
    record->name[count] = name;
    record->address[count] = lua_topointer(L, -1);
    record->integers &= value.bytes[0] == TOKEN_INTEGER;
    lua_replace(L, first + 2 * count);
    push_key(L, value);
    lua_replace(L, first + 2 * count + 1);
  }
  record->count = count;
}

void record_push(lua_State *L, const Record *record, int first) {
  lua_createtable(L, 0, record->count);
  for (int slot = first; slot < first + 2 * record->count; slot += 2) {
    lua_pushvalue(L, slot);
    lua_pushvalue(L, slot + 1);
    lua_rawset(L, -3);
  }
}

/* Reads the table's values in the order of the record's names, or gives false. */
static bool read_fields(lua_State *L, const Record *record, int table, int64_t *values) {
  int found = 0;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1), found++) {
    const void *address = lua_topointer(L, -2);
    int field = 0;
    while (field < record->count && record->address[field] != address)
      field++;
    if (field == record->count || !lua_isinteger(L, -1)) {
      lua_pop(L, 2);
      return false;
    }
    values[field] = lua_tointeger(L, -1);
  }
  return found == record->count;
}

bool record_encode(lua_State *L, const Record *record, int index, KeyBuffer *buffer) {
  int64_t values[RECORD_FIELDS] = {0};
  if (record->count == 0 || !record->integers || !lua_istable(L, index) ||
      !read_fields(L, record, index, values))
    return false;
  key_clear(buffer);
  key_put(buffer, TOKEN_RECORD);
  for (int field = 0; field < record->count; field++) {
    key_put_bytes(buffer, record->name[field].bytes, record->name[field].size);
    key_put_integer(buffer, values[field]);
  }
  key_put(buffer, TOKEN_END);
  return !buffer->overflowed;
}
