/* A model's transitions read backwards, for the searches that choose among actions. */
#pragma once

#include "base/memory.h"
#include "model/transitions.h"

/* The pairs that may lead to state s are pair[first[s]] up to pair[first[s + 1]]. */
typedef struct {
  const Transitions *transitions;
  int64_t *first;
  int32_t *pair;
  int32_t *owner; /* pairs; the state whose action each is */
} Arrivals;

/* Lists the pairs that are `usable`, or all where that is NULL. The caller tests the pool. */
Arrivals find_arrivals(const Transitions *t, const bool *usable, Pool *pool);

/* The entries of a pair's row. */
typedef struct {
  int64_t first, end;
} Entries;

static inline Entries entries_of_pair(const Transitions *t, int64_t pair) {
  int64_t row = pair_row(t, pair);
  return (Entries){t->rows.first[row], t->rows.first[row + 1]};
}
