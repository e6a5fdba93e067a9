/* Storing each distinct row once. */
#pragma once

#include <string.h>

#include "base/hash.h"
#include "model/transitions.h"

/* The first `distinct` rows of a matrix, all different, by hash. Start from {0}. */
typedef struct {
  int64_t distinct;
  HashTable table;
} Sharing;

/* Rows up to this width are hashed and compared in line, which is quicker than a library call. */
enum { NARROW_ROW = 12 };

static inline uint32_t narrow_hash(const int32_t *successor, const double *probability,
                                   size_t width) {
  uint64_t hash = 0;
  for (size_t i = 0; i < width; i++) {
    uint64_t bits = 0;
    memcpy(&bits, probability + i, sizeof bits);
    __uint128_t product = (__uint128_t)(bits ^ 0xC2B2AE3D27D4EB4F) *
                          (((uint64_t)successor[i] << 20) ^ 0x9E3779B185EBCA87);
    hash += (uint64_t)product ^ (uint64_t)(product >> 64);
  }
  return (uint32_t)(((hash ^ hash >> 29) * 0x165667B19E3779F9) >> 32);
}

static inline uint32_t row_hash(const Rows *rows, int64_t row) {
  int64_t first = rows->first[row];
  size_t width = (size_t)row_width(rows, row);
  if (width <= NARROW_ROW)
    return narrow_hash(rows->successor + first, rows->probability + first, width);
  uint64_t where = XXH3_64bits(rows->successor + first, width * sizeof(int32_t));
  uint64_t how_likely = XXH3_64bits(rows->probability + first, width * sizeof(double));
  return (uint32_t)(where ^ how_likely);
}

/* Drops the rows after the first sharing->distinct that repeat an earlier one, and closes the gaps.
 * `marks` holds the hash of each of those rows, and is overwritten with the row that it became.
 * False when memory runs out. */
bool share_rows(Sharing *sharing, Rows *rows, uint32_t *marks);
