#include "model/sharing.h"

/* How many rows ahead to fetch a slot, the offset of the row that it names, and that row. */
enum { SLOT_AHEAD = 24, OFFSET_AHEAD = 12, ROW_AHEAD = 6 };

static inline bool row_is(const Rows *rows, int64_t row, int64_t first, int64_t width) {
  const int32_t *successor = rows->successor;
  const double *probability = rows->probability;
  int64_t known = rows->first[row];
  if (row_width(rows, row) != width)
    return false;
  if (width > NARROW_ROW)
    return memcmp(successor + known, successor + first, 4 * (size_t)width) == 0 &&
           memcmp(probability + known, probability + first, 8 * (size_t)width) == 0;
  for (int64_t i = 0; i < width; i++)
    if (successor[known + i] != successor[first + i] ||
        probability[known + i] != probability[first + i])
      return false;
  return true;
}

/* Makes the entries from `first` the next distinct row, moving them down if there is a gap. */
static inline void keep_row(Rows *rows, int64_t row, int64_t first, int64_t width) {
  int64_t place = rows->first[row];
  if (place != first) {
    memmove(rows->successor + place, rows->successor + first, 4 * (size_t)width);
    memmove(rows->probability + place, rows->probability + first, 8 * (size_t)width);
  }
  rows->first[row + 1] = place + width;
}

/* GCC drops a call to a function that only prefetches, unless it is inlined first. */
__attribute__((always_inline)) static inline void prefetch(const HashTable *table, const Rows *rows,
                                                           const uint32_t *marks) {
  __builtin_prefetch(hash_first(table, marks[SLOT_AHEAD]));
  Slot slot = *hash_first(table, marks[OFFSET_AHEAD]);
  if (slot.hash == marks[OFFSET_AHEAD])
    __builtin_prefetch(rows->first + slot.number);
  slot = *hash_first(table, marks[ROW_AHEAD]);
  if (slot.hash == marks[ROW_AHEAD] && slot.number) {
    __builtin_prefetch(rows->successor + rows->first[slot.number - 1]);
    __builtin_prefetch(rows->probability + rows->first[slot.number - 1]);
  }
}

bool share_rows(Sharing *sharing, Rows *rows, uint32_t *marks) {
  if (!hash_reserve(&sharing->table, rows->count))
    return false;
  const HashTable table = sharing->table;
  int64_t pending = sharing->distinct, distinct = pending, count = rows->count - pending;
  for (int64_t i = 0; i < count && i < SLOT_AHEAD; i++)
    __builtin_prefetch(hash_first(&table, marks[i]));
  for (int64_t i = 0, first = rows->first[pending]; i < count; i++) {
    if (i + SLOT_AHEAD < count)
      prefetch(&table, rows, marks + i);
    int64_t end = rows->first[pending + i + 1];
    Slot *slot = hash_first(&table, marks[i]);
    while (slot->number &&
           !(slot->hash == marks[i] && row_is(rows, slot->number - 1, first, end - first)))
      slot = hash_next(&table, slot);
    if (!slot->number) {
      keep_row(rows, distinct++, first, end - first);
      *slot = (Slot){marks[i], (int32_t)distinct};
    }
    marks[i] = (uint32_t)slot->number - 1;
    first = end;
  }
  rows->count = sharing->distinct = distinct;
  return true;
}
