#include "graph/arrivals.h"

Rows edges_of_states(const Transitions *t, Pool *pool) {
  Rows edges = {t->states, pool_zeros(pool, t->states + 1LL, sizeof(int64_t)),
                t->row_of ? pool_array(pool, t->pair_entries, sizeof(int32_t)) : t->rows.successor,
                NULL};
  for (int32_t s = 0; !pool->failed && s < t->states; s++) {
    int64_t count = t->row_of ? edges.first[s] : t->rows.first[t->first_pair[s + 1]];
    for (int64_t pair = t->first_pair[s]; t->row_of && pair < t->first_pair[s + 1]; pair++)
      for (Extent row = entries_of_pair(t, pair); row.first < row.end; row.first++)
        edges.successor[count++] = t->rows.successor[row.first];
    edges.first[s + 1] = count;
  }
  return edges;
}
