#include "binding/terminal.h"

#include <editline/readline.h>
#include <errno.h>
#include <lauxlib.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A signal handler has no other way to its Lua state.
static lua_State *interruptible_state;

static void raise_interrupted(lua_State *L, lua_Debug *activation) {
  (void)activation;
  lua_sethook(L, NULL, 0, 0);
  luaL_error(L, "interrupted!");
}

// Sets the same hook as the stock interpreter does, which is what the engine polls for.
static void request_interrupt(int signal_number) {
  (void)signal_number;
  lua_sethook(interruptible_state, raise_interrupted,
              LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE | LUA_MASKCOUNT, 1);
}

// The handler serves once, so a second Ctrl-C ends a process that did not heed the first.
static int catch_interrupt(lua_State *L) {
  interruptible_state = L;
  struct sigaction action = {.sa_handler = request_interrupt, .sa_flags = SA_RESETHAND};
  sigaction(SIGINT, &action, NULL);
  return 0;
}

static int is_interactive(lua_State *L) {
  lua_pushboolean(L, isatty(STDIN_FILENO));
  return 1;
}

static int read_line(lua_State *L) {
  char *line = readline(luaL_checkstring(L, 1));
  if (line && *line)
    add_history(line);
  lua_pushstring(L, line);
  free(line);
  return 1;
}

int open_terminal(lua_State *L) {
  static const luaL_Reg functions[] = {{"catch_interrupt", catch_interrupt},
                                       {"is_interactive", is_interactive},
                                       {"read_line", read_line},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
