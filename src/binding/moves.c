/* The little that a text or a picture shows of a row or a start, which may be as long as the model.
 */
#include <stdlib.h>

#include "binding/view.h"
#include "model/rates.h"

enum { MODEL = 1, STATE, ACTION, MOST, AMONG };

/* The outcomes of a pair that lead to one state, or to any that is left out. */
typedef struct {
  int32_t state;
  double probability, paid;
} Move;

typedef struct {
  Move *kept, rest; /* the likeliest first, and then by state */
  int64_t count, most;
} Moves;

static int compare_moves(const void *state, const void *move) {
  return *(const int32_t *)state - ((const Move *)move)->state;
}

/* In order of their states. */
static Move *push_row(lua_State *L, const Model *model, int64_t pair, int64_t *count) {
  const Rows *rows = &model->transitions->rows;
  int64_t row = pair_row(model->transitions, pair), first = rows->first[row];
  Step step = model_step(model, pair);
  double sum = model->continuous ? step_rate(&step) : 1;
  *count = sum > 0 ? row_width(rows, row) : 0;
  Move *moves = push_array(L, *count, sizeof *moves);
  for (int64_t i = 0; i < *count; i++)
    moves[i] = (Move){rows->successor[first + i], rows->probability[first + i] / sum, 0};
  for (int64_t k = step.first; *count > 0 && k < step.end; k++) {
    Move *move = !step.by_outcome ? &moves[k - first]
                                  : bsearch(&step.rows->successor[k], moves, (size_t)*count,
                                            sizeof *moves, compare_moves);
    double pays = (model->continuous ? step_lump : step_pays)(&step, model->reward, k);
    if (move)
      move->paid += step.rows->probability[k] / sum * pays;
  }
  return moves;
}

static void leave_out(Moves *moves, Move move) {
  moves->rest.probability += move.probability;
  moves->rest.paid += move.paid;
}

static void keep_if_likely(Moves *moves, Move move) {
  int64_t at = moves->count;
  for (; at > 0 && moves->kept[at - 1].probability < move.probability; at--)
    moves->kept[at] = moves->kept[at - 1];
  moves->kept[at] = move;
  if (moves->count < moves->most)
    moves->count++;
  else
    leave_out(moves, moves->kept[moves->count]);
}

static void push_move(lua_State *L, Move move) {
  lua_createtable(L, 0, 3);
  set_integer(L, "position", move.state + 1);
  set_number(L, "probability", move.probability);
  set_number(L, "paid", move.paid);
}

static bool is_wanted(lua_State *L, int32_t state) {
  if (!lua_istable(L, AMONG))
    return true;
  bool wanted = lua_rawgeti(L, AMONG, state + 1) != LUA_TNIL;
  lua_pop(L, 1);
  return wanted;
}

static int likeliest_moves(lua_State *L) {
  lua_settop(L, AMONG);
  const Model *model = check_model(L, MODEL);
  Moves moves = {.most = luaL_checkinteger(L, MOST), .rest.state = -1};
  luaL_argcheck(L, moves.most >= 0 && moves.most < INT16_MAX, MOST, "out of range");
  int64_t count = 0;
  const Move *all = push_row(L, model, check_pair(L, model), &count);
  moves.kept = push_array(L, moves.most + 1, sizeof *moves.kept);
  for (int64_t i = 0; i < count; i++)
    (is_wanted(L, all[i].state) ? keep_if_likely : leave_out)(&moves, all[i]);
  lua_createtable(L, (int)moves.count, 0);
  for (int64_t i = 0; i < moves.count; i++) {
    push_move(L, moves.kept[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_pushinteger(L, count);
  push_move(L, moves.rest);
  return 3;
}

static int start_count(lua_State *L) {
  lua_pushinteger(L, check_model(L, MODEL)->start.count);
  return 1;
}

static int start_at(lua_State *L) {
  const Start *start = &check_model(L, MODEL)->start;
  lua_Integer i = luaL_checkinteger(L, 2);
  if (i < 1 || i > start->count)
    return 0;
  lua_pushinteger(L, start->state[i - 1] + 1);
  lua_pushnumber(L, start->probability[i - 1]);
  return 2;
}

void open_moves(lua_State *L) {
  static const luaL_Reg functions[] = {{"likeliest_moves", likeliest_moves},
                                       {"start_count", start_count},
                                       {"start_at", start_at},
                                       {0}};
  luaL_setfuncs(L, functions, 0);
}
