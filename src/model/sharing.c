#include "model/sharing.h"

#include <string.h>

enum { LOOK_AHEAD = 16 };

static bool row_is(const Rows *rows, int64_t row, int64_t first, int64_t width) {
  int64_t known = rows->first[row];
  return row_width(rows, row) == width &&
         memcmp(rows->successor + known, rows->successor + first, 4 * (size_t)width) == 0 &&
         memcmp(rows->probability + known, rows->probability + first, 8 * (size_t)width) == 0;
}

/* Makes the entries from `first` the next distinct row, moving them down if there is a gap. */
static void keep_row(Sharing *sharing, Rows *rows, int64_t first, int64_t width) {
  int64_t place = rows->first[sharing->distinct];
  if (place != first) {
    memmove(rows->successor + place, rows->successor + first, 4 * (size_t)width);
    memmove(rows->probability + place, rows->probability + first, 8 * (size_t)width);
  }
  rows->first[++sharing->distinct] = place + width;
}

bool share_rows(Sharing *sharing, Rows *rows, uint32_t *marks) {
  HashTable *table = &sharing->table;
  if (!hash_reserve(table, rows->count))
    return false;
  int64_t pending = sharing->distinct, count = rows->count - pending, first = rows->first[pending];
  for (int64_t i = 0; i < count && i < LOOK_AHEAD; i++)
    __builtin_prefetch(hash_first(table, marks[i]));
  for (int64_t i = 0; i < count; i++) {
    if (i + LOOK_AHEAD < count)
      __builtin_prefetch(hash_first(table, marks[i + LOOK_AHEAD]));
    int64_t end = rows->first[pending + i + 1];
    Slot *slot = hash_first(table, marks[i]);
    while (slot->number &&
           !(slot->hash == marks[i] && row_is(rows, slot->number - 1, first, end - first)))
      slot = hash_next(table, slot);
    if (!slot->number) {
      keep_row(sharing, rows, first, end - first);
      *slot = (Slot){marks[i], (int32_t)sharing->distinct};
    }
    marks[i] = (uint32_t)slot->number - 1;
    first = end;
  }
  rows->count = sharing->distinct;
  return true;
}
