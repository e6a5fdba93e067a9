#include "binding/progress.h"

#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/plain_locale.h"

/* Its address is the meter's key in the registry. Off a terminal there is no meter. */
static const char METER;

/* In seconds. Short work shows nothing. */
static const double DELAY = 0.5;
static const double REDRAW = 0.1;

/* How much work was left at some time. */
typedef struct {
  double time, left;
} Mark;

typedef struct {
  Advance advance;
  Host inner; /* the one that knows of Ctrl-C */
  int depth;
  char activity[16];
  double began;
  _Atomic double next_draw;
  atomic_flag drawing; /* workers poll from their own threads */
  bool drawn;
  Mark older, newer;
} Meter;

typedef struct {
  char text[128];
} Line;

/* Every poll reads the clock, and this one is several times cheaper than the exact one. */
static double rough_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

__attribute__((format(printf, 2, 3))) static void add(Line *line, const char *format, ...) {
  size_t used = strlen(line->text);
  va_list arguments;
  va_start(arguments, format);
  format_plainly(line->text + used, sizeof line->text - used, format, arguments);
  va_end(arguments);
}

static void add_duration(Line *line, double seconds) {
  if (seconds < 120)
    add(line, "%.0f s", seconds);
  else if (seconds < 7200)
    add(line, "%.0f min", seconds / 60);
  else
    add(line, "%.3g h", seconds / 3600);
}

/* In units that pass at a steady rate: a share of the whole, or digits of the bound. */
static double work_left(const Advance *advance) {
  if (advance->total > 0)
    return 1 - advance->done / advance->total;
  return advance->goal > 0 && advance->bound > 0 ? log(advance->bound / advance->goal) : NAN;
}

/* At the pace of about the latter half of the time. NaN where nothing has been gained in it. */
static double seconds_left(Meter *meter, double now) {
  Mark mark = {now, work_left(&meter->advance)};
  if (!(mark.left <= meter->older.left && isfinite(meter->older.left)))
    meter->older = meter->newer = mark;
  if (now - meter->newer.time > (now - meter->began) / 3 && mark.left < meter->newer.left) {
    meter->older = meter->newer;
    meter->newer = mark;
  }
  double gained = meter->older.left - mark.left;
  return gained > 0 ? fmax(mark.left, 0) * (now - meter->older.time) / gained : NAN;
}

static Line describe(Meter *meter, double now) {
  const Advance *advance = &meter->advance;
  Line line = {""};
  add(&line, "%s for ", meter->activity);
  add_duration(&line, now - meter->began);
  if (advance->total > 0)
    add(&line, ", %.0f%%", floor(100 * advance->done / advance->total));
  else if (advance->done > 0)
    add(&line, ", %.0f states", (double)advance->done);
  if (advance->bound > 0) /* so that rounding to two digits never understates it */
    add(&line, ", error at most %.2g", 1.05 * advance->bound);
  double left = seconds_left(meter, now);
  if (left > 0 && isfinite(left)) {
    add(&line, ", about ");
    add_duration(&line, ceil(left));
    add(&line, " left");
  }
  return line;
}

/* A job in the background keeps quiet, and a line that wrapped could not be drawn over. */
static void draw(Meter *meter, double now) {
  pid_t foreground = tcgetpgrp(STDERR_FILENO);
  if (foreground >= 0 && foreground != getpgrp())
    return;
  struct winsize size = {0};
  int width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  (void)fprintf(stderr, "\r%.*s\033[K\r", width - 1, describe(meter, now).text);
  meter->drawn = true;
}

static bool draw_and_poll(void *context) {
  Meter *meter = context;
  double now = rough_seconds();
  if (now >= meter->next_draw && !atomic_flag_test_and_set(&meter->drawing)) {
    meter->next_draw = now + REDRAW;
    draw(meter, now);
    atomic_flag_clear(&meter->drawing);
  }
  return host_interrupted(&meter->inner);
}

Host with_progress(lua_State *L, Host host) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &METER);
  Meter *meter = lua_touserdata(L, -1);
  lua_pop(L, 1);
  if (!meter || meter->depth == 0)
    return host;
  meter->inner = host;
  return (Host){draw_and_poll, meter, host.threads, meter->depth == 1 ? &meter->advance : NULL};
}

/* (activity). A coroutine shows nothing, as one that fails or is dropped never ends its work. */
static int begin_work(lua_State *L) {
  const char *activity = luaL_checkstring(L, 1);
  if (!lua_pushthread(L))
    return 0;
  lua_rawgetp(L, LUA_REGISTRYINDEX, &METER);
  Meter *meter = lua_touserdata(L, -1);
  if (meter && meter->depth++ == 0) {
    double now = rough_seconds();
    *meter = (Meter){.depth = 1, .began = now, .next_draw = now + DELAY, .older.left = NAN};
    strncat(meter->activity, activity, sizeof meter->activity - 1);
  }
  return 1;
}

static int end_work(lua_State *L) {
  Meter *meter = lua_touserdata(L, 1);
  if (--meter->depth == 0 && meter->drawn)
    (void)fputs("\r\033[K", stderr);
  return 0;
}

/* (done, total) */
static int advance_work(lua_State *L) {
  Host host = lua_host(L, 0);
  host_advance(&host, luaL_checkinteger(L, 1), luaL_checkinteger(L, 2));
  (void)host_interrupted(&host);
  return 0;
}

static bool has_terminal(void) {
  const char *kind = getenv("TERM");
  return kind && strcmp(kind, "dumb") != 0 && isatty(STDERR_FILENO);
}

void open_progress(lua_State *L) {
  static const luaL_Reg metamethods[] = {{"__close", end_work}, {0}};
  static const luaL_Reg functions[] = {{"progress", begin_work}, {"advance", advance_work}, {0}};
  luaL_setfuncs(L, functions, 0);
  if (!has_terminal())
    return;
  *(Meter *)lua_newuserdatauv(L, sizeof(Meter), 0) = (Meter){0};
  define_class(L, "bellman.meter", metamethods);
  lua_setmetatable(L, -2);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &METER);
}
