/* A build's life, and the calls that it makes to a description's functions. */
#include "base/memory.h"
#include "binding/build.h"
#include "model/rates.h"

#define BUILD "bellman.build"

static const char *const FIELDS[SLOT_BUILD] = {
    [SLOT_START] = "start",
    [SLOT_TERMINAL] = "terminal",
    [SLOT_TERMINAL_VALUE] = "terminal_value",
    [SLOT_ACTIONS] = "actions",
    [SLOT_REWARD] = "reward",
    [SLOT_ADD_REWARD] = "add_reward",
    [SLOT_TRANSITION] = "transition",
    [SLOT_AFTERSTATE] = "afterstate",
    [SLOT_CHANCE] = "chance",
};

static int close_build(lua_State *L) {
  Build *build = luaL_checkudata(L, 1, BUILD);
  labels_release(build->states);
  labels_release(build->actions);
  builder_free(build->builder);
  draft_release(&build->draft);
  start_release(&build->start);
  entries_release(&build->entries);
  dictionary_release(&build->afterstates);
  memory_free(build->offered);
  memory_free(build->offered_in);
  *build = (Build){0};
  return 0;
}

Build *begin_build(lua_State *L) {
  luaL_checktype(L, SLOT_PLAN, LUA_TTABLE);
  lua_settop(L, SLOT_SUBJECT);
  need_stack(L, SLOT_MEASURES + LUA_MINSTACK);
  Build opened = {.state = -1,
                  .action = -1,
                  .normalize = plan_flag(L, "normalize"),
                  .rates = plan_flag(L, "continuous")};
  for (int slot = SLOT_START; slot < SLOT_BUILD; slot++)
    opened.given[slot] = lua_getfield(L, SLOT_PLAN, FIELDS[slot]) != LUA_TNIL;
  Build *build = lua_newuserdatauv(L, sizeof *build, 0);
  *build = opened;
  luaL_setmetatable(L, BUILD);
  lua_toclose(L, SLOT_BUILD);
  lua_pushvalue(L, SLOT_BUILD);
  lua_pushcclosure(L, receive_outcome, 1);
  lua_settop(L, SLOT_MEASURES - 1);
  return build;
}

bool plan_flag(lua_State *L, const char *field) {
  lua_getfield(L, SLOT_PLAN, field);
  bool flag = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return flag;
}

int64_t plan_integer(lua_State *L, const char *field, int64_t otherwise) {
  int64_t integer =
      lua_getfield(L, SLOT_PLAN, field) == LUA_TNIL ? otherwise : lua_tointeger(L, -1);
  lua_pop(L, 1);
  return integer;
}

void build_set_labels(Build *build, Labels *states, Labels *actions) {
  build->states = labels_retain(states);
  build->actions = labels_retain(actions);
  if (labels_is_range(states, &build->low))
    build->range = (uint64_t)labels_count(states);
}

Site build_site(const Build *build) {
  return (Site){build->states, build->actions, build->state, build->action};
}

/* A measure's name is in the slot before its function. */
static const char *callback_name(lua_State *L, int slot) {
  return slot < SLOT_BUILD ? FIELDS[slot] : lua_tostring(L, slot - 1);
}

void check_callback(lua_State *L, int slot, Status status, const Error *error) {
  if (status == STATUS_INVALID && lua_isfunction(L, slot))
    raise_error(L, "%s%s", error->message, push_origin(L, slot, callback_name(L, slot)));
  raise_unless_ok(L, status, error);
}

/* Puts a label in a slot, and gives whether it is a table, which is then held as its key. */
static bool hold_label(lua_State *L, int slot, const Labels *labels, int32_t label) {
  int64_t low = 0;
  bool is_table = false;
  if (labels_is_range(labels, &low)) {
    lua_pushinteger(L, low + label);
  } else {
    KeyBuffer buffer;
    Key key = labels_key_as_given(labels, label, &buffer);
    is_table = key.bytes[0] >= TOKEN_LIST;
    if (is_table)
      lua_pushlstring(L, (const char *)key.bytes, key.size);
    else
      push_key(L, key);
  }
  lua_replace(L, slot);
  return is_table;
}

static Key held_key(lua_State *L, int slot) {
  Key key;
  key.bytes = (const uint8_t *)lua_tolstring(L, slot, &key.size);
  return key;
}

void enter_state(lua_State *L, Build *build, int32_t state) {
  build->state = state;
  build->action = -1;
  build->state_is_table = hold_label(L, SLOT_STATE, build->states, state);
  build->record.count = 0;
  if (build->state_is_table)
    record_hold(L, &build->record, held_key(L, SLOT_STATE), SLOT_RECORD);
}

void enter_action(lua_State *L, Build *build, int32_t action) {
  if (!build->actions)
    return;
  build->action = action;
  build->action_is_table = hold_label(L, SLOT_ACTION, build->actions, action);
}

static void push_held(lua_State *L, int slot, bool is_table) {
  if (is_table)
    push_key(L, held_key(L, slot));
  else
    lua_pushvalue(L, slot);
}

int push_call(lua_State *L, const Build *build, int slot) {
  lua_pushvalue(L, slot);
  if (build->record.count > 0)
    record_push(L, &build->record, SLOT_RECORD);
  else
    push_held(L, SLOT_STATE, build->state_is_table);
  if (build->action < 0)
    return 1;
  push_held(L, SLOT_ACTION, build->action_is_table);
  return 2;
}

__attribute__((cold)) static void reject_amount(lua_State *L, const Build *build, int slot) {
  Error error;
  Status status = fail_at(&error, build_site(build), "`%s` gave %s, not a finite number",
                          callback_name(L, slot), push_quoted(L, -1));
  check_callback(L, slot, status, &error);
}

double ask_amount(lua_State *L, const Build *build, int slot) {
  lua_call(L, push_call(L, build, slot), 1);
  double amount = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
  if (!isfinite(amount))
    reject_amount(L, build, slot);
  lua_pop(L, 1);
  return amount;
}

void call_with_to(lua_State *L, Build *build, int arguments) {
  lua_pushvalue(L, SLOT_TO);
  build->receiving = true;
  lua_call(L, arguments + 1, 1);
  build->receiving = false;
  /* In continuous time this slip would pass for a state that is never left. */
  if (build->draft.count == 0 && lua_toboolean(L, -1)) {
    Error error;
    fail_at(&error, build_site(build),
            "the function returned %s, but must call `to` with each outcome", push_quoted(L, -1));
    raise_error(L, "%s", error.message);
  }
  lua_pop(L, 1);
}

void read_start(lua_State *L, Build *build) {
  if (!build->given[SLOT_START])
    return;
  Error error;
  if (lua_isfunction(L, SLOT_START)) {
    lua_pushvalue(L, SLOT_START);
    call_with_to(L, build, 0);
  } else if (!draft_add(&build->draft, check_successor(L, build, SLOT_START), 1)) {
    raise_error(L, "not enough memory");
  }
  Status status = draft_settle_start(&build->draft, build->normalize, &build->start, &error);
  check_callback(L, SLOT_START, status, &error);
}

void apply_settings(lua_State *L, Build *build, Model *model) {
  if (lua_getfield(L, SLOT_PLAN, "discount") != LUA_TNIL)
    model->discount = lua_tonumber(L, -1);
  if (lua_getfield(L, SLOT_PLAN, "minimise") != LUA_TNIL)
    model->minimise = lua_toboolean(L, -1);
  if (lua_getfield(L, SLOT_PLAN, "discount_rate") != LUA_TNIL)
    model_set_discount_rate(model, lua_tonumber(L, -1));
  lua_pop(L, 3);
  if (build->given[SLOT_START]) {
    start_release(&model->start);
    model->start = build->start;
    build->start = (Start){0};
  }
}

void open_callbacks(lua_State *L) {
  static const luaL_Reg metamethods[] = {{"__gc", close_build}, {"__close", close_build}, {0}};
  define_class(L, BUILD, metamethods);
  lua_pop(L, 1);
}
