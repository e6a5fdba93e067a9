/* What the searches that choose among actions share. */
#pragma once

#include "base/host.h"
#include "graph/predecessors.h"

/* A model's transitions, to be read either way. */
typedef struct {
  const Transitions *transitions;
  Predecessors lists;
  const Host *host; /* may be NULL; if it says stop, the search for end components fails its pool */
} Arrivals;

/* The caller tests the pool, which also fails for more than INT32_MAX pairs. */
static inline Arrivals find_arrivals(const Transitions *t, Pool *pool) {
  pool->failed |= t->pairs > INT32_MAX;
  return (Arrivals){t, pool->failed ? (Predecessors){0} : find_predecessors(t, false, pool), NULL};
}

/* The entries of a pair's row. */
typedef struct {
  int64_t first, end;
} Extent;

static inline Extent entries_of_pair(const Transitions *t, int64_t pair) {
  int64_t row = pair_row(t, pair);
  return (Extent){t->rows.first[row], t->rows.first[row + 1]};
}

/* A row for each state, with the successors of all its pairs and no probabilities. It may borrow
 * from `t`. The caller tests the pool. */
Rows edges_of_states(const Transitions *t, Pool *pool);
