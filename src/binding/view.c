#include "binding/view.h"

#include <string.h>
#include <sys/mman.h>

#include "binding/revival.h"

enum { HUGE_PAGE = 2 << 20, MOST_ACTIONS_NAMED = 8 };

static const char *const TYPES[] = {"bellman.values", "bellman.policy", "bellman.q"};
static const char *const KINDS[] = {"values", "policy", "q"};

static const char TAG;

static int type_of(ViewKind kind) {
  return kind == VIEW_VALUES ? 0 : kind <= VIEW_WEIGHTS ? 1 : 2;
}

static void *push_bytes(lua_State *L, size_t bytes, int user_values) {
  char *block = lua_newuserdatauv(L, bytes, user_values);
  size_t skipped = -(uintptr_t)block % HUGE_PAGE;
  if (bytes >= skipped + HUGE_PAGE)
    madvise(block + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
  return block;
}

void *push_array(lua_State *L, int64_t count, size_t size) {
  return push_bytes(L, (size_t)count * size, 0);
}

/* The view is for the caller to give its metatable. Q has a second user value: its latest row. */
static View *push_sized_view(lua_State *L, int model_index, ViewKind kind, int64_t count) {
  model_index = lua_absindex(L, model_index);
  Model *const *slot = (Model *const *)lua_touserdata(L, model_index);
  const Names *names = (*slot)->names;
  bool has_tables = labels_hold_tables(names->states) ||
                    (kind != VIEW_VALUES && names->actions && labels_hold_tables(names->actions));
  size_t size = kind == VIEW_CHOICES ? sizeof(int32_t) : sizeof(double);
  View *view = push_bytes(L, sizeof *view + (size_t)count * size, kind == VIEW_Q ? 2 : 1);
  void *entries = view + 1;
  *view = kind == VIEW_CHOICES ? (View){kind, .choice = entries} : (View){kind, .number = entries};
  view->model = slot;
  view->tag = &TAG;
  if (kind == VIEW_VALUES && labels_is_range(names->states, &view->low))
    view->numbered = (uint64_t)count;
  view->is_flat = kind != VIEW_WEIGHTS && !has_tables;
  lua_pushvalue(L, model_index);
  lua_setiuservalue(L, -2, 1);
  return view;
}

View *push_view(lua_State *L, int model_index, ViewKind kind) {
  const Transitions *t = check_model(L, model_index)->transitions;
  View *view = push_sized_view(L, model_index, kind, kind <= VIEW_CHOICES ? t->states : t->pairs);
  luaL_setmetatable(L, TYPES[type_of(kind)]);
  return view;
}

const View *test_view(lua_State *L, int index) {
  const View *view = lua_touserdata(L, index);
  return view && lua_rawlen(L, index) >= sizeof *view && view->tag == &TAG ? view : NULL;
}

const View *check_view(lua_State *L, int index) {
  const View *view = test_view(L, index);
  if (!view)
    raise_error(L, "expected values, a policy or q, not %s", push_quoted(L, index));
  return view;
}

const Model *view_model(lua_State *L, int index) {
  const View *view = lua_touserdata(L, index);
  lua_getiuservalue(L, index, 1);
  keep_object(L, -1);
  lua_pop(L, 1);
  if (!*view->model)
    raise_error(L, "this model has been collected");
  return *view->model;
}

/* The model, for as long as it takes to push one key or one entry. A finalizer can run only at the
 * end of a call that allocates, so a flat view need not keep the model from its own. */
static const Model *model_for_one_push(lua_State *L, int index, const View *view) {
  return view->is_flat && *view->model ? *view->model : view_model(L, index);
}

double pair_entry(const View *view, const Transitions *t, int32_t state, int32_t position) {
  if (view->kind == VIEW_CHOICES)
    return view->choice[state] == position;
  return view->number[view->kind == VIEW_Q_ROW ? position : t->first_pair[state] + position];
}

static int32_t action_count(const Model *model, int32_t state) {
  const Transitions *t = model->transitions;
  return !model->names->actions || is_terminal(t, state) ? 0 : pair_count(t, state);
}

int32_t find_position(lua_State *L, const Model *model, int32_t state, int index) {
  if (action_count(model, state) == 0)
    return -1;
  int32_t action = find_label(L, model->names->actions, index);
  return action < 0 ? -1 : model_position(model, state, action);
}

void push_action(lua_State *L, const Model *model, int32_t state, int32_t position) {
  if (action_count(model, state) == 0)
    lua_pushnil(L);
  else
    push_label(L, model->names->actions, model_action(model, state, position));
}

void raise_unknown_action(lua_State *L, const Model *model, int32_t state, int index) {
  const char *action = push_quoted(L, index);
  int32_t count = action_count(model, state);
  lua_pushstring(L, count ? "it has " : "it is terminal");
  for (int32_t position = 0; position < count && position < MOST_ACTIONS_NAMED; position++) {
    lua_pushstring(L, position ? ", " : "");
    lua_pushstring(L,
                   labels_text(model->names->actions, model_action(model, state, position)).text);
    lua_concat(L, 3);
  }
  raise_error(L, "state %s has no action %s (%s%s)", state_text(model, state).text, action,
              lua_tostring(L, -1), count > MOST_ACTIONS_NAMED ? ", ..." : "");
}

static void push_mix(lua_State *L, const View *view, const Model *model, int32_t state) {
  lua_newtable(L);
  lua_Integer length = 0;
  for (int32_t position = 0; position < action_count(model, state); position++) {
    double weight = pair_entry(view, model->transitions, state, position);
    if (weight == 0)
      continue;
    lua_createtable(L, 2, 0);
    push_action(L, model, state, position);
    lua_rawseti(L, -2, 1);
    lua_pushnumber(L, weight);
    lua_rawseti(L, -2, 2);
    lua_rawseti(L, -2, ++length);
  }
  luaL_setmetatable(L, MIX_TYPE);
}

/* A loop over a state's actions asks for the same row each time. */
static void push_q_row(lua_State *L, int index, const Model *model, int32_t state) {
  index = lua_absindex(L, index);
  lua_getiuservalue(L, index, 2);
  const View *latest = lua_touserdata(L, -1);
  if (latest && latest->state == state)
    return;
  const View *q = lua_touserdata(L, index);
  const double *first = q->number + model->transitions->first_pair[state];
  int32_t count = action_count(model, state);
  lua_getiuservalue(L, index, 1);
  View *row = push_sized_view(L, -1, VIEW_Q_ROW, count);
  row->state = state;
  memcpy(row->number, first, (size_t)count * sizeof *first);
  lua_getmetatable(L, index);
  lua_setmetatable(L, -2);
  lua_copy(L, -1, -3);
  lua_setiuservalue(L, index, 2);
  lua_pop(L, 1);
}

void push_entry(lua_State *L, int index, const Model *model, int32_t state) {
  const View *view = lua_touserdata(L, index);
  if (view->kind == VIEW_VALUES || view->kind == VIEW_Q_ROW)
    lua_pushnumber(L, view->number[state]);
  else if (view->kind == VIEW_Q)
    push_q_row(L, index, model, state);
  else if (view->kind == VIEW_WEIGHTS && action_count(model, state) > 0)
    push_mix(L, view, model, state);
  else
    push_action(L, model, state, view->choice ? view->choice[state] : 0);
}

int32_t key_count(const View *view, const Model *model) {
  return view->kind == VIEW_Q_ROW ? action_count(model, view->state) : model->transitions->states;
}

static int32_t find_key(lua_State *L, const View *view, const Model *model, int index) {
  if (view->kind == VIEW_Q_ROW)
    return find_position(L, model, view->state, index);
  return find_label(L, model->names->states, index);
}

/* ipairs stops by reading one key past the last, which from Lua code would be a mistake. */
static bool ends_ipairs(lua_State *L, int32_t count) {
  lua_Debug caller;
  return lua_isinteger(L, 2) && lua_tointeger(L, 2) == (lua_Integer)count + 1 &&
         lua_getstack(L, 1, &caller) && lua_getinfo(L, "S", &caller) && *caller.what == 'C';
}

static int view_index(lua_State *L) {
  const View *view = check_view(L, 1);
  if (view->numbered > 0 && lua_isinteger(L, 2)) {
    uint64_t state = (uint64_t)lua_tointeger(L, 2) - (uint64_t)view->low;
    if (state < view->numbered) {
      lua_pushnumber(L, view->number[state]);
      return 1;
    }
  }
  const Model *model = model_for_one_push(L, 1, view);
  int32_t key = find_key(L, view, model, 2);
  if (key >= 0) {
    push_entry(L, 1, model, key);
    return 1;
  }
  model = view_model(L, 1);
  if (ends_ipairs(L, key_count(view, model)))
    lua_pushnil(L);
  else if (view->kind == VIEW_Q_ROW)
    raise_unknown_action(L, model, view->state, 2);
  else
    check_state(L, model, 2);
  return 1;
}

static int view_newindex(lua_State *L) {
  raise_error(L, "%s read-only: bellman.totable gives a plain copy to change",
              is_policy(check_view(L, 1)) ? "a policy is" : "values are");
}

static int view_length(lua_State *L) {
  const View *view = check_view(L, 1);
  lua_pushinteger(L, key_count(view, view_model(L, 1)));
  return 1;
}

void push_view_key(lua_State *L, const View *view, const Model *model, int32_t place) {
  if (view->kind == VIEW_Q_ROW)
    push_action(L, model, view->state, place);
  else
    push_label(L, model->names->states, place);
}

/* Pushes the key and the entry in that place, if there is one, and says how many values that is. */
static int push_key_and_entry(lua_State *L, int index, lua_Integer place) {
  const View *view = lua_touserdata(L, index);
  const Model *model = model_for_one_push(L, index, view);
  if (place < 0 || place >= key_count(view, model))
    return 0;
  push_view_key(L, view, model, (int32_t)place);
  push_entry(L, index, model_for_one_push(L, index, view), (int32_t)place);
  return 2;
}

static int view_next(lua_State *L) {
  lua_Integer *place = lua_touserdata(L, lua_upvalueindex(2));
  return push_key_and_entry(L, lua_upvalueindex(1), (*place)++);
}

static int view_pairs(lua_State *L) {
  check_view(L, 1);
  lua_settop(L, 1);
  *(lua_Integer *)push_array(L, 1, sizeof(lua_Integer)) = 0;
  lua_pushcclosure(L, view_next, 2);
  return 1;
}

static int view_entry(lua_State *L) {
  check_view(L, 1);
  lua_Integer place = luaL_checkinteger(L, 2);
  return place > 0 ? push_key_and_entry(L, 1, place - 1) : 0;
}

static int view_kind(lua_State *L) {
  const View *view = test_view(L, 1);
  if (!view)
    return 0;
  lua_pushstring(L, view->kind == VIEW_Q_ROW ? "q row" : KINDS[type_of(view->kind)]);
  return 1;
}

void open_views(lua_State *L) {
  static const luaL_Reg metamethods[] = {
      {"__index", view_index}, {"__newindex", view_newindex}, {"__len", view_length},
      {"__pairs", view_pairs}, {"__eq", views_equal},         {NULL, NULL},
  };
  static const luaL_Reg functions[] = {
      {"view_entry", view_entry}, {"view_kind", view_kind}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
  lua_newtable(L);
  for (int type = 0; type < 3; type++) {
    define_class(L, TYPES[type], metamethods);
    lua_setfield(L, -2, KINDS[type]);
  }
  luaL_newmetatable(L, MIX_TYPE);
  lua_setfield(L, -2, "mix");
  lua_setfield(L, -2, "view_metatables");
}
