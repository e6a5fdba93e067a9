/* Lays a set of labels out along axes: one for each field of its records, or else one in all. */
#include <math.h>
#include <stdlib.h>

#include "binding/columns.h"
#include "binding/keys.h"

enum { MOST_AXES = 12 };

/* The fields of a record or a list. A list's names are empty. */
typedef struct {
  int count;
  Key name[MOST_AXES], value[MOST_AXES];
} Fields;

/* The count is 0 for anything else, and for a table with too many fields. */
static void split_fields(Key key, Fields *fields) {
  const uint8_t *at = key.bytes;
  TokenKind kind = key_read(&at).kind;
  for (fields->count = 0; kind >= TOKEN_LIST && *at != TOKEN_END; fields->count++) {
    if (fields->count == MOST_AXES) {
      fields->count = 0;
      return;
    }
    fields->name[fields->count] = kind == TOKEN_RECORD ? key_read_value(&at) : (Key){at, 0};
    fields->value[fields->count] = key_read_value(&at);
  }
}

static bool same_names(const Fields *a, const Fields *b) {
  for (int i = 0; i < a->count && a->count == b->count; i++)
    if (a->name[i].size != b->name[i].size ||
        memcmp(a->name[i].bytes, b->name[i].bytes, a->name[i].size) != 0)
      return false;
  return a->count == b->count;
}

typedef struct {
  double number;
  int32_t label;
} Point;

static int compare_points(const void *a, const void *b) {
  double x = ((const Point *)a)->number, y = ((const Point *)b)->number;
  return (x > y) - (x < y);
}

/* Gives whether the labels are all finite numbers, and if so sorts them. */
static bool sort_points(const Labels *labels, Point *points) {
  int32_t count = labels_count(labels);
  bool numeric = true, ascending = true;
  KeyBuffer buffer;
  for (int32_t i = 0; i < count; i++) {
    Key key = labels_key(labels, i, &buffer);
    Token token = key_read(&key.bytes);
    double number = token.kind == TOKEN_INTEGER ? (double)token.integer
                    : token.kind == TOKEN_FLOAT ? token.number
                                                : NAN;
    points[i] = (Point){number, i};
    numeric = numeric && isfinite(number);
    ascending = ascending && (i == 0 || points[i - 1].number <= number);
  }
  if (numeric && !ascending)
    qsort(points, (size_t)count, sizeof *points, compare_points);
  return numeric;
}

/* Pushes the axis whose values are the set at `set`. On entry, `place` has each item's label in
 * that set, or -1. */
static void push_axis(lua_State *L, int set, int32_t *place, int32_t items) {
  const Labels *labels = to_labels(L, set);
  int32_t count = labels_count(labels);
  lua_newtable(L);
  int axis = lua_gettop(L);
  lua_pushvalue(L, set);
  lua_setfield(L, axis, "labels");
  Point *points = push_array(L, count, sizeof *points);
  int32_t *order = push_array(L, count, sizeof *order), *rank = push_array(L, count, sizeof *rank);
  double *numbers = push_array(L, count, sizeof *numbers);
  bool numeric = sort_points(labels, points);
  for (int32_t i = 0; i < count; i++) {
    order[i] = points[i].label;
    numbers[i] = points[i].number;
    rank[order[i]] = i;
  }
  for (int32_t i = 0; i < items; i++)
    place[i] = place[i] < 0 ? -1 : rank[place[i]];
  set_column(L, axis, "order", order, count, sizeof *order);
  set_column(L, axis, "rank", rank, count, sizeof *rank);
  set_column(L, axis, "place", place, items, sizeof *place);
  if (numeric)
    set_column(L, axis, "numbers", numbers, count, sizeof *numbers);
  lua_settop(L, axis);
}

static const Labels *check_labels(lua_State *L) {
  const Labels *labels = to_labels(L, 1);
  insist(L, labels && labels_count(labels) > 0, "no labels");
  lua_settop(L, 1);
  return labels;
}

static int whole_axis(lua_State *L) {
  int32_t count = labels_count(check_labels(L));
  int32_t *place = push_array(L, count, sizeof *place);
  for (int32_t i = 0; i < count; i++)
    place[i] = i;
  push_axis(L, 1, place, count);
  return 1;
}

/* Interns each label's fields in `values`, and gives how many labels lack the fields of `form`. */
static int32_t sort_into_fields(lua_State *L, const Labels *labels, const Fields *form,
                                Labels *const *values, int32_t *const *place) {
  int32_t strays = 0, count = labels_count(labels);
  KeyBuffer buffer;
  Fields fields;
  for (int32_t label = 0; label < count; label++) {
    split_fields(labels_key(labels, label, &buffer), &fields);
    bool fits = same_names(form, &fields);
    strays += !fits;
    for (int i = 0; i < form->count; i++) {
      place[i][label] = fits ? labels_intern(values[i], fields.value[i]) : -1;
      if (fits && place[i][label] < 0)
        raise_error(L, "not enough memory");
    }
  }
  return strays;
}

/* The middle label gives the form, as one such as "done" tends to come first or last. */
static int field_axes(lua_State *L) {
  const Labels *labels = check_labels(L);
  int32_t count = labels_count(labels);
  KeyBuffer buffer;
  Fields form;
  split_fields(labels_key(labels, count / 2, &buffer), &form);
  if (form.count == 0)
    return 0;
  luaL_checkstack(L, 2 * MOST_AXES + LUA_MINSTACK, NULL);
  Labels *values[MOST_AXES];
  int32_t *place[MOST_AXES];
  for (int i = 0; i < form.count; i++) {
    values[i] = push_new_labels(L);
    place[i] = push_array(L, count, sizeof(int32_t));
  }
  int32_t strays = sort_into_fields(L, labels, &form, values, place);
  lua_createtable(L, form.count, 0);
  for (int i = 0; i < form.count; i++) {
    push_axis(L, 2 + 2 * i, place[i], count);
    if (form.name[i].size > 0)
      push_key(L, form.name[i]);
    else
      lua_pushinteger(L, i + 1);
    lua_setfield(L, -2, "field");
    lua_rawseti(L, -2, i + 1);
  }
  lua_pushinteger(L, strays);
  return 2;
}

void open_axes(lua_State *L) {
  static const luaL_Reg functions[] = {{"whole_axis", whole_axis}, {"field_axes", field_axes}, {0}};
  luaL_setfuncs(L, functions, 0);
}
