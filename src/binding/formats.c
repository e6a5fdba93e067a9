/* The readers of data files. */
#include <math.h>

#include "binding/binding.h"
#include "formats/npz.h"

/* (path, discount, minimise, normalize) */
static int core_read_npz(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  NpzOptions options = {luaL_optnumber(L, 2, NAN), lua_toboolean(L, 4), lua_host(L, 0)};
  bool minimise = lua_toboolean(L, 3);
  Model **model = push_model(L);
  Error error;
  Status status = npz_read(path, &options, model, &error);
  if (status != STATUS_OK && status != STATUS_INTERRUPTED)
    raise_error(L, "cannot load %s: %s", path, error.message);
  raise_unless_ok(L, status, &error);
  (*model)->minimise = minimise;
  report_bytes(L, model_own_bytes(*model));
  return 1;
}

void open_formats(lua_State *L) {
  static const luaL_Reg functions[] = {{"read_npz", core_read_npz}, {0}};
  luaL_setfuncs(L, functions, 0);
}
