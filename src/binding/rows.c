/* Reading the rows of `transitions`, `observations` and `matrices`. */
#include "binding/build.h"

typedef struct {
  lua_State *L;
  Build *build;
  const char *field;
  bool counted, declared_actions;
  lua_Integer number; /* of the row being read */
} Reader;

__attribute__((noreturn)) static void reject(const Reader *reader, const char *fault) {
  if (plan_flag(reader->L, "from_matrices"))
    raise_error(reader->L, "%s", fault);
  raise_error(reader->L, "%s, in row %lld of `%s`", fault, reader->number, reader->field);
}

/* Checks the shape of the row at the top of the stack, and pushes its cells. */
static void unpack_row(const Reader *reader, int cells) {
  lua_State *L = reader->L;
  int row = lua_gettop(L);
  bool fits = lua_istable(L, row);
  for (lua_pushnil(L); fits && lua_next(L, row); lua_pop(L, 1))
    fits = lua_isinteger(L, -2) && lua_tointeger(L, -2) >= 1 && lua_tointeger(L, -2) <= cells;
  if (!fits)
    raise_error(L, "row %lld of `%s` must be a list {state, %snext, %s}, not %s%s", reader->number,
                reader->field, reader->build->actions ? "action, " : "",
                reader->counted ? "reward, count" : "probability, reward",
                lua_istable(L, row) && list_length(L, row) < 0 ? "a record such as " : "",
                push_quoted(L, row));
  for (int cell = 1; cell <= cells; cell++)
    lua_rawgeti(L, row, cell);
}

static int32_t read_label(const Reader *reader, int index, Labels *labels, bool may_add,
                          const char *role) {
  KeyBuffer buffer;
  Error error;
  const char *fault = encode_key(reader->L, index, &buffer);
  if (fault) {
    fail(&error, "this value cannot be the %s: %s", role, fault);
    reject(reader, error.message);
  }
  Key key = key_of(&buffer);
  int32_t label =
      may_add ? intern_encoded(reader->L, labels, index, &buffer) : labels_find(labels, key);
  if (label < 0) {
    fail(&error, "unknown %s %s", role, key_text(key).text);
    reject(reader, may_add ? "not enough memory" : error.message);
  }
  return label;
}

static double read_number(const Reader *reader, int index, Site site, const char *role,
                          double otherwise) {
  lua_State *L = reader->L;
  int type = lua_type(L, index);
  if (type == LUA_TNIL)
    return otherwise;
  if (type != LUA_TNUMBER) {
    Error error;
    fail_at(&error, site, "the %s must be a number, not %s", role, push_quoted(L, index));
    reject(reader, error.message);
  }
  return lua_tonumber(L, index);
}

static void check_numbers(const Reader *reader, Site site, const Entry *entry) {
  Error error;
  if (is_probability(entry->probability) && isfinite(entry->reward))
    return;
  if (is_probability(entry->probability))
    fail_amount(&error, site, NULL, entry->reward);
  else if (reader->counted)
    fail_at(&error, site, "the count is %s, which is negative or not finite",
            number_text(entry->probability).text);
  else
    (reader->build->rates ? fail_rate : fail_probability)(&error, site, entry->next,
                                                          entry->probability);
  reject(reader, error.message);
}

/* The last three cells are on top of the stack: the next state and two numbers. */
static Entry read_entry(const Reader *reader, int first_cell) {
  Build *build = reader->build;
  Entry entry = {.state = read_label(reader, first_cell, build->states, build->exploring, "state")};
  if (build->actions)
    entry.action =
        read_label(reader, first_cell + 1, build->actions, !reader->declared_actions, "action");
  Site site = {build->states, build->actions, entry.state, entry.action};
  entry.probability = reader->counted ? read_number(reader, -1, site, "count", 1)
                                      : read_number(reader, -2, site, "probability", 1);
  if (probability_vanishes(entry.probability))
    return (Entry){.state = entry.state, .action = entry.action};
  entry.reward = read_number(reader, reader->counted ? -2 : -1, site, "reward", 0);
  entry.next = read_label(reader, -3, build->states, build->exploring, "next state");
  check_numbers(reader, site, &entry);
  return entry;
}

static inline Entry *new_entry(const Reader *reader) {
  Entry *entry = entries_extend(&reader->build->entries);
  if (!entry)
    raise_error(reader->L, "not enough memory");
  return entry;
}

/* The label that a position from 1 stands for. */
static int32_t label_at(lua_State *L, int index, const Labels *labels) {
  lua_Integer position = lua_tointeger(L, index);
  luaL_argcheck(L, position >= 1 && position <= (labels ? labels_count(labels) : 1), SLOT_PLAN,
                "a position is out of range");
  return (int32_t)position - 1;
}

/* The cell is at the top of the stack, and `row` gives its state and action. A generator's
 * diagonal, which only balances the rates, is left out. */
static inline void read_cell(const Reader *reader, int type, const Site *row, int32_t next) {
  double probability = type == LUA_TNUMBER ? lua_tonumber(reader->L, -1)
                                           : read_number(reader, -1, *row, "probability", 0);
  if (probability_vanishes(probability) ||
      (reader->build->rates && next == row->state && probability < 0))
    return;
  if (!is_probability(probability))
    check_numbers(reader, *row, &(Entry){.next = next, .probability = probability});
  *new_entry(reader) = (Entry){row->state, row->action, next, .probability = probability};
}

/* A row of zeros stays, so that its sum is reported. */
static void read_matrix_row(const Reader *reader) {
  lua_State *L = reader->L;
  const Build *build = reader->build;
  unpack_row(reader, 3);
  luaL_argcheck(L, lua_istable(L, -1), SLOT_PLAN, "a row is not a table");
  Site row = {build->states, build->actions, label_at(L, -3, build->states),
              label_at(L, -2, build->actions)};
  *new_entry(reader) = (Entry){.state = row.state, .action = row.action};
  int32_t states = labels_count(build->states);
  if (lua_rawlen(L, -1) == (lua_Unsigned)states) {
    for (int32_t next = 0; next < states; next++, lua_pop(L, 1))
      read_cell(reader, lua_rawgeti(L, -1, next + 1), &row, next);
    return;
  }
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1))
    read_cell(reader, lua_type(L, -1), &row, label_at(L, -2, build->states));
}

static void read_listed_row(const Reader *reader) {
  lua_State *L = reader->L;
  int first_cell = lua_gettop(L) + 1;
  unpack_row(reader, reader->build->actions ? 5 : 4);
  bool unseen = reader->counted && lua_type(L, -1) == LUA_TNUMBER && lua_tonumber(L, -1) == 0;
  if (unseen)
    return;
  Entry entry = read_entry(reader, first_cell);
  *new_entry(reader) = entry;
}

void read_rows(lua_State *L, Build *build, bool counted, bool declared_actions) {
  Reader reader = {L, build, counted ? "observations" : "transitions", counted, declared_actions,
                   1};
  int list = lua_gettop(L);
  bool from_matrices = plan_flag(L, "from_matrices");
  for (; lua_rawgeti(L, list, reader.number) != LUA_TNIL; reader.number++) {
    (from_matrices ? read_matrix_row : read_listed_row)(&reader);
    heed_interrupt(L, from_matrices ? STEPS_A_POLL - 1 : reader.number);
    lua_settop(L, list);
  }
  lua_settop(L, list);
}
