/* Storing each distinct row once. */
#pragma once

#include "base/hash.h"
#include "model/transitions.h"

/* The first `distinct` rows of a matrix, all different, by hash. Start from {0}. */
typedef struct {
  int64_t distinct;
  HashTable table;
} Sharing;

static inline uint32_t row_hash(const Rows *rows, int64_t row) {
  int64_t first = rows->first[row];
  size_t width = (size_t)row_width(rows, row);
  uint64_t where = XXH3_64bits(rows->successor + first, width * sizeof(int32_t));
  uint64_t how_likely = XXH3_64bits(rows->probability + first, width * sizeof(double));
  return (uint32_t)(where ^ how_likely);
}

/* Drops the rows after the first sharing->distinct that repeat an earlier one, and closes the gaps.
 * `marks` holds the hash of each of those rows, and is overwritten with the row that it became.
 * False when memory runs out. */
bool share_rows(Sharing *sharing, Rows *rows, uint32_t *marks);
