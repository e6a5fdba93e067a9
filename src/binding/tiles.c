/* Reduces any number of states to what a picture has room for: tiles, or runs along a line. */
#include <math.h>

#include "binding/columns.h"
#include "binding/settings.h"

enum { REQUEST = 1 };

/* The states of tile k are member[first[k]] up to member[first[k + 1]]. */
typedef struct {
  int64_t states, tiles, actions;
  int32_t *first, *member;
  const double *value;           /* NULL without values */
  const int32_t *action, *rival; /* NULL without a policy */
} Tiling;

/* Applies the cut on top of the stack, which keeps the places from `low` to `high` and puts `step`
 * of them in a tile. Earlier cuts change faster. */
static void apply_cut(lua_State *L, Tiling *tiling, int32_t *tile_of) {
  int cut = lua_gettop(L);
  int64_t low = integer_setting(L, cut, "low"), high = integer_setting(L, cut, "high");
  int64_t step = integer_setting(L, cut, "step");
  const int32_t *place = get_column(L, cut, "place", &tiling->states, sizeof *place);
  luaL_argcheck(
      L, place && low >= 0 && high >= low && high < INT32_MAX && step > 0 && step <= INT32_MAX,
      REQUEST, "bad cut");
  int64_t stride = tiling->tiles;
  tiling->tiles *= (high - low) / step + 1;
  insist(L, tiling->tiles < INT32_MAX, "too many tiles");
  int32_t *offset = push_array(L, high - low + 1, sizeof *offset);
  for (int64_t at = 0, tile = 0; at <= high - low; tile++)
    for (int64_t i = 0; i < step && at <= high - low; i++)
      offset[at++] = (int32_t)(stride * tile);
  for (int64_t s = 0, states = tiling->states; s < states; s++) {
    bool shown = tile_of[s] >= 0 && place[s] >= low && place[s] <= high;
    tile_of[s] = shown ? tile_of[s] + offset[place[s] - low] : -1;
  }
  lua_pop(L, 1);
}

static int32_t *push_zeros(lua_State *L, int64_t count) {
  return memset(push_array(L, count, sizeof(int32_t)), 0, (size_t)count * sizeof(int32_t));
}

static void group_by_tile(lua_State *L, Tiling *tiling, const int32_t *tile_of) {
  int32_t *first = tiling->first = push_zeros(L, tiling->tiles + 2);
  tiling->member = push_array(L, tiling->states, sizeof *tiling->member);
  for (int64_t s = 0; s < tiling->states; s++)
    if (tile_of[s] >= 0)
      first[tile_of[s] + 2]++;
  for (int64_t k = 2; k < tiling->tiles + 2; k++)
    first[k] += first[k - 1];
  for (int32_t s = 0; s < tiling->states; s++)
    if (tile_of[s] >= 0)
      tiling->member[first[tile_of[s] + 1]++] = s;
}

/* Leaves on the stack what keeps the tiling alive. */
static Tiling read_request(lua_State *L) {
  luaL_checktype(L, REQUEST, LUA_TTABLE);
  lua_getfield(L, REQUEST, "model");
  const Model *model = check_model(L, lua_gettop(L));
  Tiling tiling = {.states = model->transitions->states, .tiles = 1};
  tiling.actions = model->names->actions ? labels_count(model->names->actions) : 0;
  tiling.action = get_indices(L, REQUEST, "action", tiling.states, tiling.actions);
  tiling.rival = get_indices(L, REQUEST, "rival", tiling.states, tiling.actions);
  insist(L, !tiling.action == !tiling.rival, "actions go with rivals");
  lua_getfield(L, REQUEST, "values");
  tiling.value = optional_values(L, lua_gettop(L), tiling.states);
  int32_t *tile_of = push_zeros(L, tiling.states);
  for (int i = 1; lua_rawgeti(L, REQUEST, i) == LUA_TTABLE; i++) {
    apply_cut(L, &tiling, tile_of);
    lua_pop(L, 1);
  }
  group_by_tile(L, &tiling, tile_of);
  return tiling;
}

/* Sets the least and greatest value of some states, and the mean of the finite ones, with their
 * range if that is another. */
static void set_values(lua_State *L, const Tiling *tiling, const int32_t *member, int32_t count) {
  double least = INFINITY, most = -INFINITY, low = INFINITY, high = -INFINITY;
  long double sum = 0;
  int32_t finite = 0;
  for (int32_t i = 0; i < count; i++) {
    double value = tiling->value[member[i]];
    least = value < least ? value : least;
    most = value > most ? value : most;
    if (!isfinite(value))
      continue;
    low = value < low ? value : low;
    high = value > high ? value : high;
    sum += value;
    finite++;
  }
  set_number(L, "least", least);
  set_number(L, "most", most);
  if (finite == 0)
    return;
  set_number(L, "mean", (double)(sum / finite));
  if (finite == count)
    return;
  set_number(L, "low", low);
  set_number(L, "high", high);
}

/* Sets the commonest action of some states, and gives one that takes it and is typical in having a
 * rival or not. `votes` has two zeros for each action and for none, and is left so. */
static int32_t set_action(lua_State *L, const Tiling *tiling, const int32_t *member, int32_t count,
                          int32_t (*votes)[2]) {
  int32_t best = -1;
  for (int32_t i = 0; i < count; i++) {
    int32_t action = tiling->action[member[i]], *mine = votes[action + 1];
    mine[tiling->rival[member[i]] >= 0]++;
    best = mine[0] + mine[1] > votes[best + 1][0] + votes[best + 1][1] ? action : best;
  }
  bool contested = votes[best + 1][1] > votes[best + 1][0];
  int32_t typical = member[0];
  for (int32_t i = count - 1; i >= 0; i--) {
    int32_t s = member[i], action = tiling->action[s];
    typical = action == best && (tiling->rival[s] >= 0) == contested ? s : typical;
    votes[action + 1][0] = votes[action + 1][1] = 0;
  }
  if (best >= 0)
    set_integer(L, "action", best);
  if (contested)
    set_integer(L, "rival", tiling->rival[typical]);
  return typical;
}

static int tiles(lua_State *L) {
  Tiling tiling = read_request(L);
  int32_t(*votes)[2] = (int32_t(*)[2])push_zeros(L, 2 * (tiling.actions + 1));
  lua_newtable(L);
  for (int64_t k = 0, made = 0; k < tiling.tiles; k++) {
    const int32_t *member = tiling.member + tiling.first[k];
    int32_t count = tiling.first[k + 1] - tiling.first[k];
    if (count == 0)
      continue;
    lua_createtable(L, 0, 8);
    set_integer(L, "index", k);
    if (tiling.value)
      set_values(L, &tiling, member, count);
    set_integer(L, "state",
                1 + (tiling.action ? set_action(L, &tiling, member, count, votes) : *member));
    lua_rawseti(L, -2, ++made);
  }
  return 1;
}

/* States in order along a line, with what they do. */
typedef struct {
  Tiling tiling;
  int32_t count;
  const int32_t *place; /* states */
  const uint64_t *signature;
  const double *position, *amount; /* of each place and each action; NULL unless numbers */
} Line;

static bool is_plain(const Line *line, int32_t s) {
  return line->tiling.action[s] >= 0 && line->tiling.rival[s] < 0 && line->place[s] >= 0;
}

/* Whether from state s to state t the action changes by `slope` times as much as the state. */
static bool follows_rule(const Line *line, int32_t s, int32_t t, int slope) {
  const int32_t *action = line->tiling.action;
  if (slope == 0)
    return action[s] == action[t] && line->signature[s] == line->signature[t];
  if (!line->position || !line->amount || !is_plain(line, s) || !is_plain(line, t))
    return false;
  double moved = line->position[line->place[t]] - line->position[line->place[s]];
  return fabs(line->amount[action[t]] - line->amount[action[s]] - slope * moved) <= 1e-9 * moved;
}

/* The length of the longest run from there, and its slope. Any two states lie on some line, so a
 * slope takes three. */
static int32_t longest_run(const Line *line, int32_t start, int *slope) {
  static const int SLOPES[] = {0, -1, 1};
  const int32_t *member = line->tiling.member + start;
  int32_t longest = 0;
  for (int i = 0; i < 3; i++) {
    int32_t length = 1;
    while (start + length < line->count && follows_rule(line, member[0], member[length], SLOPES[i]))
      length++;
    if (length > longest && (i == 0 || length >= 3)) {
      longest = length;
      *slope = SLOPES[i];
    }
  }
  return longest;
}

static Line read_line(lua_State *L) {
  Line line = {.tiling = read_request(L)};
  Tiling *tiling = &line.tiling;
  int64_t places = -1;
  line.count = tiling->first[tiling->tiles];
  line.position = get_column(L, REQUEST, "positions", &places, sizeof *line.position);
  line.place = get_indices(L, REQUEST, "place", tiling->states, line.position ? places : INT32_MAX);
  line.amount = get_column(L, REQUEST, "amounts", &tiling->actions, sizeof *line.amount);
  line.signature = get_column(L, REQUEST, "signature", &tiling->states, sizeof *line.signature);
  insist(L, tiling->action && line.place && line.signature, "no policy");
  return line;
}

/* Gives nothing where there would be more than `most` runs. */
static int runs(lua_State *L) {
  Line line = read_line(L);
  int64_t most = integer_setting(L, REQUEST, "most"), made = 0;
  lua_newtable(L);
  for (int32_t start = 0; start < line.count;) {
    if (made == most)
      return 0;
    const int32_t *member = line.tiling.member + start;
    int slope = 0;
    int32_t length = longest_run(&line, start, &slope);
    lua_newtable(L);
    set_integer(L, "first", member[0] + 1);
    set_integer(L, "last", member[length - 1] + 1);
    set_integer(L, "slope", slope);
    if (line.tiling.value)
      set_values(L, &line.tiling, member, length);
    lua_rawseti(L, -2, ++made);
    start += length;
  }
  return 1;
}

void open_tiles(lua_State *L) {
  static const luaL_Reg functions[] = {{"tiles", tiles}, {"runs", runs}, {0}};
  luaL_setfuncs(L, functions, 0);
}
