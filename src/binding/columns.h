/* Arrays that pass through Lua on their way to a picture. They are Lua strings, so that Lua can
 * read an entry with string.unpack. What they hold is not trusted. */
#pragma once

#include "binding/view.h"

/* Refuses a request that Bellman's own Lua code would never make. */
static inline void insist(lua_State *L, bool holds, const char *fault) {
  if (!holds)
    raise_error(L, "bad request for a picture: %s", fault);
}

/* Sets a field of the table at `table` to a copy of the array. */
static inline void set_column(lua_State *L, int table, const char *name, const void *array,
                              int64_t count, size_t size) {
  lua_pushlstring(L, array, (size_t)count * size);
  lua_setfield(L, table, name);
}

/* The array in a field of the table at `table`, which keeps it alive, or NULL. Unless *count is -1,
 * in which case it is set, the array must have that many entries. */
static inline const void *get_column(lua_State *L, int table, const char *name, int64_t *count,
                                     size_t size) {
  size_t bytes = 0;
  const char *array =
      lua_getfield(L, table, name) == LUA_TSTRING ? lua_tolstring(L, -1, &bytes) : NULL;
  lua_pop(L, 1);
  if (*count < 0)
    *count = (int64_t)(bytes / size);
  if (array && bytes != (size_t)*count * size)
    raise_error(L, "the column %s has the wrong length", name);
  return array;
}

/* A column of `count` numbers, each from -1 up to `limit`, or NULL. */
static inline const int32_t *get_indices(lua_State *L, int table, const char *name, int64_t count,
                                         int64_t limit) {
  const int32_t *index = get_column(L, table, name, &count, sizeof *index);
  for (int64_t i = 0; index && i < count; i++)
    if (index[i] < -1 || index[i] >= limit)
      raise_error(L, "the column %s is out of range", name);
  return index;
}

/* The numbers of the value at `index` if it is values for so many states, or else NULL. */
static inline const double *optional_values(lua_State *L, int index, int64_t states) {
  const View *view = test_view(L, index);
  bool fits =
      view && view->kind == VIEW_VALUES && view_model(L, index)->transitions->states == states;
  return fits ? view->number : NULL;
}
