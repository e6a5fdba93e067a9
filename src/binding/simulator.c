#include "binding/simulator.h"

#include <stdlib.h>

#include "binding/settings.h"
#include "binding/view.h"
#include "simulate/random.h"

enum { SETTINGS = 1, RUN_EPISODE };

static int compare_returns(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

/* The quantile p is the least return that a share p of the episodes do not exceed. */
static void set_quantiles(lua_State *L, double *returns, int64_t count) {
  if (lua_getfield(L, SETTINGS, "quantiles") == LUA_TTABLE) {
    qsort(returns, (size_t)count, sizeof *returns, compare_returns);
    lua_newtable(L);
    for (int i = 1; lua_rawgeti(L, -2, i) == LUA_TNUMBER; i++) {
      double rank = ceil(lua_tonumber(L, -1) * (double)count * (1 - 0x1p-50));
      lua_pushnumber(L, returns[(int64_t)fmin(fmax(rank, 1), (double)count) - 1] + 0);
      lua_rawset(L, -3);
    }
    lua_pop(L, 1);
    lua_setfield(L, -3, "quantiles");
  }
  lua_pop(L, 1);
}

static void set_returns(lua_State *L, double *returns, int64_t count) {
  lua_createtable(L, count < INT_MAX ? (int)count : 0, 0);
  for (int64_t i = 0; i < count; i++) {
    lua_pushnumber(L, returns[i] + 0);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "returns");
  set_quantiles(L, returns, count);
}

void push_estimate(lua_State *L, const Estimate *estimate, double *returns, int64_t episodes) {
  static const char *const NAMES[] = {"mean", "standard_error", "low", "high"};
  const double figures[] = {estimate->mean, estimate->standard_error, estimate->low,
                            estimate->high};
  lua_createtable(L, 0, 9);
  for (int i = 0; i < 4; i++)
    set_number(L, NAMES[i], figures[i] + 0);
  set_integer(L, "truncated", estimate->truncated);
  if (returns)
    set_returns(L, returns, episodes);
}

static Limits read_limits(lua_State *L) {
  Range rewards = {number_setting(L, SETTINGS, "least"), number_setting(L, SETTINGS, "most")};
  Pay pay = {rewards, rewards, number_setting(L, SETTINGS, "discount")};
  int64_t steps = integer_setting(L, SETTINGS, "steps");
  bool finite = flag_setting(L, SETTINGS, "horizon");
  if (!isfinite(rewards.low) || !isfinite(rewards.high))
    return (Limits){.worst = returns_of(rewards), .best = returns_of(rewards)};
  return finite ? limits_of_whole(returns_before(pay, steps, returns_of((Range){0, 0})))
                : limits_of_cut(pay, steps, RANGE_EMPTY);
}

/* Calls a function for each episode's return, whether it was cut off and its discount by then. */
static int estimate_returns(lua_State *L) {
  luaL_checktype(L, SETTINGS, LUA_TTABLE);
  luaL_checktype(L, RUN_EPISODE, LUA_TFUNCTION);
  Limits limits = read_limits(L);
  Tally tally = {0};
  int64_t episodes = integer_setting(L, SETTINGS, "episodes");
  bool keeps = flag_setting(L, SETTINGS, "returns");
  double *returns = keeps ? push_array(L, episodes, sizeof *returns) : NULL;
  while (tally.episodes < episodes) {
    lua_pushvalue(L, RUN_EPISODE);
    lua_pushinteger(L, tally.episodes);
    lua_call(L, 1, 3);
    if (returns)
      returns[tally.episodes] = lua_tonumber(L, -3);
    tally_add(&tally, &limits, lua_tonumber(L, -3), lua_toboolean(L, -2), lua_tonumber(L, -1));
    lua_pop(L, 3);
  }
  Estimate estimate;
  Error error;
  double confidence = number_setting(L, SETTINGS, "confidence");
  raise_unless_ok(L, estimate_from(&tally, &limits, confidence, &estimate, &error), &error);
  push_estimate(L, &estimate, returns, episodes);
  return 1;
}

typedef struct {
  uint64_t seed;
  int64_t episode, drawn;
} Stream;

/* Takes the arguments of math.random. Its upvalue is the stream. */
static int draw_from_stream(lua_State *L) {
  Stream *stream = lua_touserdata(L, lua_upvalueindex(1));
  double uniform = random_draw(stream->seed, stream->episode, ++stream->drawn).outcome;
  if (lua_isnoneornil(L, 1)) {
    lua_pushnumber(L, uniform);
    return 1;
  }
  bool has_low = !lua_isnoneornil(L, 2);
  lua_Integer low = has_low ? check_whole(L, 1, "the lower limit of random", LUA_MININTEGER) : 1;
  lua_Integer high = check_whole(L, 1 + has_low, "the upper limit of random", low);
  lua_pushinteger(L, whole_between(low, high, uniform));
  return 1;
}

/* (seed, episode) */
static int new_stream(lua_State *L) {
  Stream stream = {(uint64_t)luaL_checkinteger(L, 1), luaL_checkinteger(L, 2), 0};
  *(Stream *)push_array(L, 1, sizeof stream) = stream;
  lua_pushcclosure(L, draw_from_stream, 1);
  return 1;
}

void open_simulator(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"estimate_returns", estimate_returns}, {"stream", new_stream}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
