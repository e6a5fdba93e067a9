/* What text for people needs to know of standard output. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "binding/binding.h"

/* Gives nothing unless it is a terminal, and 0 for one that does not know its width. */
static int screen_columns(lua_State *L) {
  struct winsize size;
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0)
    return 0;
  lua_pushinteger(L, size.ws_col);
  return 1;
}

void open_screen(lua_State *L) {
  lua_pushcfunction(L, screen_columns);
  lua_setfield(L, -2, "screen_columns");
}
