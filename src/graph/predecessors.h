/* The transitions turned round: for each state, the pairs that can lead to it. */
#pragma once

#include "base/memory.h"
#include "model/transitions.h"

/* Those of state s are the entries first[s] up to first[s + 1]. */
typedef struct {
  int64_t *first;
  int32_t *pair;
  float *probability; /* NULL unless asked for */
  int32_t *state_of;  /* pairs */
} Predecessors;

/* The model has at most INT32_MAX pairs. The caller tests the pool. */
Predecessors find_predecessors(const Transitions *t, bool with_probabilities, Pool *pool);
