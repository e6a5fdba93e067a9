/* All that a solver needs to carry on where another left off. It owns nothing. */
#pragma once

#include <stdint.h>

enum { MOST_VECTORS = 3 };

typedef struct {
  int64_t iterations;  /* the rounds done, or the steps of a horizon */
  double moved;        /* value iteration: the most that the last sweep changed a value by */
  double below, above; /* a horizon: the rounding of the values so far */
  int vectors;         /* 1, or 3 in a precise pass over a horizon */
  /* Each has an entry a state: the values, and then their low parts and their radii. */
  const double *vector[MOST_VECTORS];
  const int32_t *choice;
} Snapshot;
