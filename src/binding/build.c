/* core.build and its kin, which make a model of a plan: whole, or a share at a time. */
#include "binding/walk.h"
#include "binding/workers.h"

enum { DEFAULT_MAX_STATES = 50000000 };

/* The plan's set of that name, or an empty one that the build may add to. Pushes what owns it. */
static Labels *push_plan_set(lua_State *L, const char *field, bool *declared) {
  lua_getfield(L, SLOT_PLAN, field);
  Labels *labels = to_labels(L, -1);
  *declared = labels != NULL;
  return labels ? labels : push_new_labels(L);
}

static void open_labels(Walk *walk) {
  lua_State *L = walk->L;
  Build *b = walk->build;
  bool declared_states = false;
  Labels *states = push_plan_set(L, "states", &declared_states), *actions = NULL;
  if (!plan_flag(L, "is_process"))
    actions = push_plan_set(L, "actions", &walk->declared_actions);
  build_set_labels(b, states, actions);
  b->exploring = !declared_states;
  b->max_states = plan_integer(L, "max_states", DEFAULT_MAX_STATES);
  lua_settop(L, SLOT_MEASURES - 1);
}

/* Puts the measures in their slots. They become the builder's first, in the same order. */
static void open_measures(Walk *walk) {
  lua_State *L = walk->L;
  Build *b = walk->build;
  if (lua_getfield(L, SLOT_PLAN, "measures") == LUA_TTABLE)
    b->measure_count = (int)(lua_rawlen(L, -1) / 2);
  need_stack(L, 2 * b->measure_count + 2 * LUA_MINSTACK);
  for (int i = 1; i <= 2 * b->measure_count; i++)
    lua_rawgeti(L, SLOT_MEASURES, i);
  lua_remove(L, SLOT_MEASURES);
  for (int i = 0; i < b->measure_count; i++)
    walk_need(walk,
              builder_measure(b->builder, luaL_checkstring(L, SLOT_MEASURES + 2 * i)) == i + 1);
}

/* A terminal state that no row reaches is still a state, as in a log that never saw it. */
static void open_rows(Walk *walk, bool counted) {
  lua_State *L = walk->L;
  Build *b = walk->build;
  luaL_argcheck(L, lua_getfield(L, SLOT_PLAN, "rows") == LUA_TTABLE, SLOT_PLAN, "no rows");
  read_rows(L, b, counted, walk->declared_actions);
  for (int32_t i = 0; b->exploring && walk->terminal && i < labels_count(walk->terminal); i++) {
    push_label(L, walk->terminal, i);
    intern_label(L, b->states, -1, "a terminal state");
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
  b->exploring = false;
  walk_need(walk, entries_index(&b->entries, labels_count(b->states),
                                b->actions ? labels_count(b->actions) : 1));
}

static Walk open_walk(lua_State *L, int32_t first_state) {
  Build *b = begin_build(L);
  Walk walk = {.L = L, .build = b, .host = lua_host(L, 0), .has_rows = plan_flag(L, "rows")};
  walk.terminal = to_labels(L, SLOT_TERMINAL);
  walk.asks_terminal = lua_isfunction(L, SLOT_TERMINAL);
  open_labels(&walk);
  walk.asks_actions = b->actions && lua_isfunction(L, SLOT_ACTIONS);
  bool counted = plan_flag(L, "counted");
  b->builder = builder_new(
      (BuilderOptions){b->states, b->actions, b->normalize || counted, first_state, b->rates});
  walk_need(&walk, b->builder != NULL);
  open_measures(&walk);
  if (walk.has_rows)
    open_rows(&walk, counted);
  return walk;
}

static int push_finished(Walk *walk) {
  Build *b = walk->build;
  Model **model = push_model(walk->L);
  walk_check(walk, SLOT_PLAN, builder_finish(b->builder, model, &walk->error));
  apply_settings(walk->L, b, *model);
  report_bytes(walk->L, model_own_bytes(*model) + labels_bytes(b->states));
  return 1;
}

/* (plan) */
static int core_build(lua_State *L) {
  Walk walk = open_walk(L, 0);
  read_start(L, walk.build);
  walk_states(&walk, 0, INT64_MAX);
  return push_finished(&walk);
}

/* (plan, first, end), for a plan that lists its states. Gives the share and its digest. */
static int core_build_share(lua_State *L) {
  lua_Integer first = luaL_checkinteger(L, 2), end = luaL_checkinteger(L, 3);
  luaL_argcheck(L, first >= 0 && first <= LABELS_LIMIT, 2, "out of range");
  Walk walk = open_walk(L, (int32_t)first);
  walk_states(&walk, (int32_t)first, end);
  uint64_t digest = 0;
  walk_check(&walk, SLOT_PLAN,
             builder_seal(walk.build->builder, first == 0 ? &digest : NULL, &walk.error));
  *push_share(L) = walk.build->builder;
  walk.build->builder = NULL;
  lua_pushinteger(L, (lua_Integer)digest);
  return 2;
}

/* (plan, first, end). Gives the same states as a model apart, for a rank to connect to others. */
static int core_build_apart(lua_State *L) {
  lua_Integer first = luaL_checkinteger(L, 2), end = luaL_checkinteger(L, 3);
  luaL_argcheck(L, first >= 0 && first <= LABELS_LIMIT, 2, "out of range");
  Walk walk = open_walk(L, (int32_t)first);
  Build *b = walk.build;
  read_start(L, b);
  walk_states(&walk, (int32_t)first, end);
  Model **model = push_model(L);
  walk_check(&walk, SLOT_PLAN, builder_finish_share(b->builder, &b->start, model, &walk.error));
  b->given[SLOT_START] = false;
  apply_settings(L, b, *model);
  report_bytes(L, model_own_bytes(*model));
  return 1;
}

/* (plan, shares). Gives nil where joining them would not give the model that core.build gives. */
static int core_join(lua_State *L) {
  luaL_checktype(L, SLOT_SUBJECT, LUA_TTABLE);
  Walk walk = open_walk(L, 0);
  bool exact = true;
  for (int i = 1; exact && lua_rawgeti(L, SLOT_SUBJECT, i) != LUA_TNIL; i++, lua_pop(L, 1)) {
    Builder **share = to_share(L, -1);
    luaL_argcheck(L, share && *share, SLOT_SUBJECT, "not a list of shares");
    Status status =
        builder_append(walk.build->builder, *share, !walk.declared_actions, &exact, &walk.error);
    builder_free(*share);
    *share = NULL;
    walk_check(&walk, SLOT_PLAN, status);
  }
  if (!exact)
    return 0;
  read_start(L, walk.build);
  return push_finished(&walk);
}

void open_build(lua_State *L) {
  static const luaL_Reg functions[] = {{"build", core_build},
                                       {"build_share", core_build_share},
                                       {"build_apart", core_build_apart},
                                       {"join", core_join},
                                       {0}};
  luaL_setfuncs(L, functions, 0);
}
