/* A binary heap of columns that gives the earliest first, as eliminating a sparse row needs. */
#pragma once

#include <stdint.h>

typedef struct {
  int32_t *columns; /* room for all that it will hold at once */
  int32_t count;
} Heap;

static inline void heap_push(Heap *heap, int32_t column) {
  int32_t *columns = heap->columns, at = heap->count++;
  for (; at > 0 && columns[(at - 1) / 2] > column; at = (at - 1) / 2)
    columns[at] = columns[(at - 1) / 2];
  columns[at] = column;
}

/* The heap is not empty. A sibling just past its end is `last` itself, so it needs no test. */
static inline int32_t heap_pop(Heap *heap) {
  int32_t *columns = heap->columns, count = --heap->count;
  int32_t earliest = columns[0], last = columns[count], at = 0;
  for (int64_t child = 1; child < count; child = 2LL * at + 1) {
    child += columns[child + 1] < columns[child];
    if (columns[child] >= last)
      break;
    columns[at] = columns[child];
    at = (int32_t)child;
  }
  columns[at] = last;
  return earliest;
}
