/* The part of replacing a file in one step that Lua's io library cannot do. */
#include "binding/replacement.h"

#include <errno.h>
#include <lauxlib.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The data must be on the disk before a rename makes it the only copy. */
static int sync_and_close(lua_State *L) {
  FILE *file = ((luaL_Stream *)lua_touserdata(L, 1))->f;
  int cause = fflush(file) == 0 && fsync(fileno(file)) == 0 ? 0 : errno;
  if (fclose(file) != 0 && !cause)
    cause = errno;
  errno = cause;
  return luaL_fileresult(L, cause == 0, NULL);
}

/* Creates a file beside the target under a name not yet in use, and pushes that name. */
static FILE *create_beside(lua_State *L, const char *target) {
  for (int attempt = 0;; attempt++) {
    FILE *file = fopen(lua_pushfstring(L, "%s.part%d", target, attempt), "wbxe");
    if (file || errno != EEXIST)
      return file;
    lua_pop(L, 1);
  }
}

static int open_replacement_file(lua_State *L) {
  const char *target = luaL_checkstring(L, 1);
  char resolved[PATH_MAX];
  if (realpath(target, resolved))
    target = resolved;
  struct stat old;
  int exists = stat(target, &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    lua_pushnil(L);
    lua_pushliteral(L, "it is not a regular file");
    return 2;
  }
  if (exists && access(target, W_OK) != 0)
    return luaL_fileresult(L, 0, NULL);

  luaL_Stream *stream = lua_newuserdatauv(L, sizeof *stream, 0);
  stream->closef = NULL;
  luaL_setmetatable(L, LUA_FILEHANDLE);
  stream->f = create_beside(L, target);
  if (!stream->f)
    return luaL_fileresult(L, 0, NULL);
  stream->closef = sync_and_close;
  if (exists)
    fchmod(fileno(stream->f), old.st_mode & ACCESSPERMS);
  lua_pushstring(L, target);
  return 3;
}

void open_replacement(lua_State *L) {
  lua_pushcfunction(L, open_replacement_file);
  lua_setfield(L, -2, "open_replacement");
}
