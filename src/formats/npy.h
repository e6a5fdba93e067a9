/* One NumPy array, from a .npy member of an archive. */
#pragma once

#include "formats/archive.h"

enum { NPY_DIMENSIONS = 8 };

/* What an array becomes in memory, whatever type of number the file holds. */
typedef enum { NPY_INT32, NPY_INT64, NPY_DOUBLE } NpyType;

typedef struct {
  void *items; /* from base/memory.h, in the file's order */
  int64_t count;
  int dimensions;
  int64_t shape[NPY_DIMENSIONS];
  bool fortran_order; /* the first index changes fastest */
} NpyArray;

/* Reads the current member, of which nothing has been read. A number that an integer type cannot
 * hold exactly is a fault. The caller frees array->items, even after a failure. */
Status npy_read(Members *members, Member member, NpyType type, NpyArray *array, Error *error);
