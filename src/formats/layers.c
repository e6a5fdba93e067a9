#include "formats/layers.h"

#include <stdlib.h>

#include "base/memory.h"

enum { WHOLE_ROW = -1, PATTERNS = 1 << MOST_KEYS };

typedef struct LayerEntry {
  int64_t layer;
  int32_t column;
  int32_t stamp; /* rises from 1 in the order of the file */
  double value;
  int64_t line : 61;
  uint64_t kind : 3;
} LayerEntry;

/* Sorted entries of one layer. */
typedef struct {
  const LayerEntry *at, *end;
} Run;

static const LayerEntry NOTHING = {.column = WHOLE_ROW};

void layers_release(Layers *table) {
  memory_free(table->entries);
  memory_free(table->row.cells);
  *table = (Layers){0};
}

static int64_t layer_of(const Layers *table, const int32_t *keys, unsigned pattern) {
  int64_t layer = 0;
  for (int i = 0; i < table->key_count; i++)
    layer = layer * (table->sizes[i] + 1) + (pattern >> i & 1 ? 0 : keys[i] + 1);
  return layer;
}

static bool append(Layers *table, const int32_t *keys, LayerEntry entry) {
  if (table->clock == INT32_MAX ||
      !memory_reserve(&table->entries, &table->capacity, table->count + 1, sizeof entry))
    return false;
  unsigned pattern = 0;
  for (int i = 0; i < table->key_count; i++)
    pattern |= (unsigned)(keys[i] == WILDCARD) << i;
  entry.layer = layer_of(table, keys, pattern);
  entry.stamp = ++table->clock;
  table->entries[table->count++] = entry;
  table->patterns |= 1U << pattern;
  table->is_sorted = false;
  return true;
}

bool layers_set_row(Layers *table, const int32_t *keys, RowKind kind, double fill, int64_t line) {
  return append(table, keys,
                (LayerEntry){.column = WHOLE_ROW, .value = fill, .line = line, .kind = kind});
}

bool layers_set_cell(Layers *table, const int32_t *keys, double value, int64_t line) {
  int32_t column = keys[table->key_count];
  if (column == WILDCARD)
    return layers_set_row(table, keys, ROW_PLAIN, value, line);
  return append(table, keys, (LayerEntry){.column = column, .value = value, .line = line});
}

static bool is_before(const LayerEntry *entry, int64_t layer, int32_t column) {
  return entry->layer != layer ? entry->layer < layer : entry->column < column;
}

/* By layer and column, and then the latest first. */
static int compare_entries(const void *left, const void *right) {
  const LayerEntry *a = left, *b = right;
  if (a->layer == b->layer && a->column == b->column)
    return b->stamp - a->stamp;
  return is_before(a, b->layer, b->column) ? -1 : 1;
}

/* Keeps only the latest entry for each column of a layer. */
static void sort_entries(Layers *table) {
  if (table->is_sorted || table->count == 0)
    return;
  LayerEntry *entries = table->entries;
  qsort(entries, (size_t)table->count, sizeof *entries, compare_entries);
  int64_t kept = 1;
  for (int64_t i = 1; i < table->count; i++)
    if (is_before(&entries[kept - 1], entries[i].layer, entries[i].column))
      entries[kept++] = entries[i];
  table->count = kept;
  table->is_sorted = true;
}

/* The first entry that is not before this place. The table must not be empty. */
static const LayerEntry *seek(const Layers *table, int64_t layer, int32_t column) {
  const LayerEntry *first = table->entries;
  for (int64_t count = table->count; count > 0;) {
    int64_t half = count / 2;
    bool is_past = is_before(first + half, layer, column);
    first += is_past ? half + 1 : 0;
    count = is_past ? count - half - 1 : half;
  }
  return first;
}

static const LayerEntry *later(const LayerEntry *a, const LayerEntry *b) {
  return a->stamp > b->stamp ? a : b;
}

static const LayerEntry *find(const Layers *table, int64_t layer, int32_t column) {
  const LayerEntry *entry = seek(table, layer, column), *end = table->entries + table->count;
  return entry < end && entry->layer == layer && entry->column == column ? entry : &NOTHING;
}

double layers_cell(Layers *table, const int32_t *keys) {
  sort_entries(table);
  const LayerEntry *last = &NOTHING;
  for (unsigned pattern = 0; pattern < PATTERNS; pattern++) {
    if (!(table->patterns >> pattern & 1))
      continue;
    int64_t layer = layer_of(table, keys, pattern);
    last = later(last, find(table, layer, WHOLE_ROW));
    last = later(last, find(table, layer, keys[table->key_count]));
  }
  return last->value;
}

/* The cells of a layer. Its whole row replaces *base if that is earlier. */
static Run open_layer(Layers *table, int64_t layer, const LayerEntry **base) {
  const LayerEntry *first = seek(table, layer, WHOLE_ROW), *end = first;
  for (; end < table->entries + table->count && end->layer == layer; end++)
    if (end->line > table->row.line)
      table->row.line = end->line;
  if (first < end && first->column == WHOLE_ROW)
    *base = later(*base, first++);
  return (Run){first, end};
}

static Run start_cells(Layers *start) {
  if (!start || start->count == 0)
    return (Run){0};
  sort_entries(start);
  const LayerEntry *first = start->entries;
  return (Run){first + (first->column == WHOLE_ROW), first + start->count};
}

static int32_t first_column(const Run *runs, int count) {
  int32_t column = INT32_MAX;
  for (int i = 0; i < count; i++)
    if (runs[i].at != runs[i].end && runs[i].at->column < column)
      column = runs[i].at->column;
  return column;
}

/* The first run holds the cells of `base` itself, and those of the others count if later. */
static bool merge_runs(Run *runs, int count, const LayerEntry *base, LayerRow *row) {
  for (int32_t column; (column = first_column(runs, count)) < INT32_MAX;) {
    const LayerEntry *last = NULL;
    int32_t stamp = base->stamp;
    for (int i = 0; i < count; i++) {
      if (runs[i].at == runs[i].end || runs[i].at->column != column)
        continue;
      const LayerEntry *entry = runs[i].at++;
      if (i == 0 || entry->stamp > stamp) {
        last = entry;
        stamp = i == 0 ? stamp : entry->stamp;
      }
    }
    if (!last)
      continue;
    if (!memory_reserve(&row->cells, &row->capacity, row->count + 1, sizeof(LayerCell)))
      return false;
    row->cells[row->count++] = (LayerCell){column, last->value};
  }
  return true;
}

const LayerRow *layers_row(Layers *table, const int32_t *keys) {
  sort_entries(table);
  LayerRow *row = &table->row;
  row->count = row->line = 0;
  const LayerEntry *base = &NOTHING, diagonal = {.column = keys[table->key_count - 1], .value = 1};
  Run runs[PATTERNS + 1] = {0};
  int count = 1;
  for (unsigned pattern = 0; pattern < PATTERNS; pattern++)
    if (table->patterns >> pattern & 1)
      runs[count++] = open_layer(table, layer_of(table, keys, pattern), &base);
  if (base->kind != ROW_PLAIN)
    runs[0] = base->kind == ROW_RESET ? start_cells(table->start) : (Run){&diagonal, &diagonal + 1};
  row->fill = base->value;
  return merge_runs(runs, count, base, row) ? row : NULL;
}
