/* A Lua module that caps memory, presses Ctrl-C at a set time, and finds how long that could go
 * unheeded. Times are the processor's, so a busy machine does not change them. */
#include <dlfcn.h>
#include <execinfo.h>
#include <lauxlib.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { TICK_MICROSECONDS = 250, FRAMES = 24 };
enum { EVERY_EVENT = LUA_MASKCALL | LUA_MASKRET | LUA_MASKLINE | LUA_MASKCOUNT };

static lua_State *watched;
static atomic_bool polled, pressed;
static _Atomic double deadline, patience, last_poll, last_shown, longest;

static double processor_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The core polls through this function, which stands in for Lua's where the probe is preloaded. */
int lua_gethookmask(lua_State *L) {
  static int (*_Atomic original)(lua_State *);
  if (!original)
    original = (int (*)(lua_State *))dlsym(RTLD_NEXT, "lua_gethookmask");
  polled = true;
  return original(L);
}

static void note_lua_running(lua_State *L, lua_Debug *activation) {
  (void)activation;
  polled = true;
  lua_sethook(L, NULL, 0, 0);
  if (pressed && atomic_exchange(&pressed, false))
    luaL_error(L, "interrupted!");
}

/* The first call loads a library, so it must not come from a signal handler. */
static void show_stack(int depth) {
  void *frames[FRAMES];
  backtrace_symbols_fd(frames, backtrace(frames, depth), STDOUT_FILENO);
}

static void tick(int signal_number) {
  (void)signal_number;
  double now = processor_seconds();
  if (atomic_exchange(&polled, false) && !pressed)
    last_poll = last_shown = now;
  if (now - last_poll > longest)
    longest = now - last_poll;
  if (now - last_shown > patience) {
    last_shown = now;
    show_stack(FRAMES);
  }
  if (now >= deadline) {
    deadline = INFINITY;
    pressed = true;
    lua_sethook(watched, note_lua_running, EVERY_EVENT, 1);
  } else if (deadline < INFINITY) {
    lua_sethook(watched, note_lua_running, EVERY_EVENT, 2); /* the core takes only 1 for Ctrl-C */
  }
}

static void set_timer(int microseconds) {
  struct timeval period = {0, microseconds};
  setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

/* (function, seconds, patience): calls it with Ctrl-C to come after so many seconds. Gives its
 * error or nil, the seconds that it took, and the longest stretch in which neither Lua ran nor the
 * core polled, or that followed Ctrl-C. A stretch that outlasts the patience prints the C stack,
 * for addr2line. */
static int watch(lua_State *L) {
  watched = L;
  show_stack(0);
  double began = processor_seconds();
  last_poll = last_shown = began;
  deadline = began + luaL_checknumber(L, 2);
  patience = luaL_optnumber(L, 3, INFINITY);
  lua_settop(L, 1);
  longest = 0;
  pressed = false;
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
  set_timer(TICK_MICROSECONDS);
  int status = lua_pcall(L, 0, 0, 0);
  set_timer(0);
  lua_sethook(L, NULL, 0, 0);
  if (status == LUA_OK)
    lua_pushnil(L);
  lua_pushnumber(L, processor_seconds() - began);
  lua_pushnumber(L, longest);
  return 3;
}

/* (bytes): sets the limit on the process's addresses. Without, lifts it. */
static int limit_addresses(lua_State *L) {
  struct rlimit limit;
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = (rlim_t)luaL_optinteger(L, 1, (lua_Integer)limit.rlim_max);
  return setrlimit(RLIMIT_AS, &limit) == 0 ? 0 : luaL_error(L, "cannot set the limit");
}

int luaopen_probe(lua_State *L) {
  static const luaL_Reg functions[] = {{"watch", watch}, {"limit_addresses", limit_addresses}, {0}};
  luaL_newlib(L, functions);
  return 1;
}
