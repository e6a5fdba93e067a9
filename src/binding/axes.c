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

static bool same_key(Key a, Key b) {
  size_t same = 0; /* they are mostly too short to be worth a call */
  while (same < a.size && a.size == b.size && a.bytes[same] == b.bytes[same])
    same++;
  return same == a.size && same == b.size;
}

static bool same_names(const Fields *a, const Fields *b) {
  for (int i = 0; i < a->count && a->count == b->count; i++)
    if (!same_key(a->name[i], b->name[i]))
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

static double number_of(const Labels *labels, int32_t label) {
  KeyBuffer buffer;
  Key key = labels_key(labels, label, &buffer);
  Token token = key_read(&key.bytes);
  return token.kind == TOKEN_INTEGER ? (double)token.integer
         : token.kind == TOKEN_FLOAT ? token.number
                                     : NAN;
}

/* Gives whether the labels are all finite numbers, and if so sets them. */
static bool read_numbers(const Labels *labels, double *numbers, bool *ascending) {
  int64_t low = 0;
  bool is_range = labels_is_range(labels, &low);
  for (int32_t i = 0, count = labels_count(labels); i < count; i++) {
    numbers[i] = is_range ? (double)(low + i) : number_of(labels, i);
    if (!isfinite(numbers[i]))
      return false;
    *ascending &= i == 0 || numbers[i - 1] <= numbers[i];
  }
  return true;
}

/* Sorts the numbers, and sets the order of their labels and each label's rank. */
static void sort_numbers(lua_State *L, double *numbers, int32_t count, int32_t *order,
                         int32_t *rank) {
  Point *points = push_array(L, count, sizeof *points);
  for (int32_t i = 0; i < count; i++)
    points[i] = (Point){numbers[i], i};
  qsort(points, (size_t)count, sizeof *points, compare_points);
  for (int32_t i = 0; i < count; i++) {
    numbers[i] = points[i].number;
    order[i] = points[i].label;
    rank[order[i]] = i;
  }
}

static void share_column(lua_State *L, int axis, const char *name, const char *source) {
  lua_getfield(L, axis, source);
  lua_setfield(L, axis, name);
}

/* Pushes the axis whose values are the set at `set`. On entry, `place` has each item's label in
 * that set, or -1. It is NULL where the items are those labels. */
static void push_axis(lua_State *L, int set, int32_t *place, int32_t items) {
  const Labels *labels = to_labels(L, set);
  int32_t count = labels_count(labels);
  lua_newtable(L);
  int axis = lua_gettop(L);
  lua_pushvalue(L, set);
  lua_setfield(L, axis, "labels");
  double *numbers = push_array(L, count, sizeof *numbers);
  bool ascending = true, numeric = read_numbers(labels, numbers, &ascending);
  int32_t *order = push_array(L, count, sizeof *order), *rank = order;
  for (int32_t i = 0; i < count; i++)
    order[i] = i;
  if (numeric && !ascending)
    sort_numbers(L, numbers, count, order, rank = push_array(L, count, sizeof *rank));
  for (int32_t i = 0; rank != order && i < items; i++)
    place[i] = place[i] < 0 ? -1 : rank[place[i]];
  set_column(L, axis, "order", order, count, sizeof *order);
  if (rank == order)
    share_column(L, axis, "rank", "order");
  else
    set_column(L, axis, "rank", rank, count, sizeof *rank);
  if (place)
    set_column(L, axis, "place", place, items, sizeof *place);
  else
    share_column(L, axis, "place", "rank");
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
  check_labels(L);
  push_axis(L, 1, NULL, 0);
  return 1;
}

/* In a model's order, a field mostly keeps its value or takes the next. */
static int32_t intern_near(Labels *values, Key value, int32_t last) {
  KeyBuffer buffer;
  for (int32_t guess = last; guess >= 0 && guess <= last + 1 && guess < labels_count(values);
       guess++)
    if (same_key(labels_key(values, guess, &buffer), value))
      return guess;
  return labels_intern(values, value);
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
      place[i][label] =
          fits ? intern_near(values[i], fields.value[i], label > 0 ? place[i][label - 1] : -1) : -1;
      if (fits && place[i][label] < 0)
        raise_error(L, "not enough memory");
    }
  }
  return strays;
}

/* The same for a grid, whose labels need not be read: each field runs through its values in turn.
 */
static void sort_grid(lua_State *L, const Labels *grid, const Fields *form, Labels *const *values,
                      int32_t *const *place) {
  KeyBuffer buffer;
  for (int32_t field = form->count - 1, stride = 1; field >= 0; field--) {
    Key name;
    const Labels *own = labels_field(grid, field, &name);
    int i = 0;
    while (i < form->count - 1 && !same_key(form->name[i], name))
      i++;
    int32_t count = labels_count(own), period = stride * count, size = labels_count(grid);
    for (int32_t value = 0; value < count; value++)
      if (labels_intern(values[i], labels_key(own, value, &buffer)) < 0)
        raise_error(L, "not enough memory");
    for (int32_t label = 0; label < size; label++)
      place[i][label] = label < period ? label / stride : place[i][label - period];
    stride = period;
  }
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
  need_stack(L, 2 * MOST_AXES + LUA_MINSTACK);
  Labels *values[MOST_AXES];
  int32_t *place[MOST_AXES];
  for (int i = 0; i < form.count; i++) {
    values[i] = push_new_labels(L);
    place[i] = push_array(L, count, sizeof(int32_t));
  }
  int32_t strays = 0;
  if (labels_field_count(labels) == form.count)
    sort_grid(L, labels, &form, values, place);
  else
    strays = sort_into_fields(L, labels, &form, values, place);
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
