#include "graph/arrivals.h"

static Entries usable_entries(const Transitions *t, const bool *usable, int64_t pair) {
  return !usable || usable[pair] ? entries_of_pair(t, pair) : (Entries){0, 0};
}

/* Leaves in first[s + 1] where the list of s starts, which filling it moves to where it ends. */
static int64_t count_arrivals(const Transitions *t, const bool *usable, int64_t *first) {
  for (int64_t pair = 0; pair < t->pairs; pair++) {
    Entries row = usable_entries(t, usable, pair);
    for (int64_t k = row.first; k < row.end; k++)
      first[t->rows.successor[k] + 2]++;
  }
  for (int64_t s = 0; s < t->states; s++)
    first[s + 2] += first[s + 1];
  return first[t->states + 1LL];
}

Arrivals find_arrivals(const Transitions *t, const bool *usable, Pool *pool) {
  Arrivals found = {t, pool_zeros(pool, t->states + 2LL, sizeof(int64_t)),
                    .owner = pool_array(pool, t->pairs, sizeof(int32_t))};
  pool->failed |= t->pairs > INT32_MAX;
  if (!pool->failed)
    found.pair = pool_array(pool, count_arrivals(t, usable, found.first), sizeof(int32_t));
  for (int32_t s = 0; !pool->failed && s < t->states; s++) {
    for (int64_t pair = t->first_pair[s]; pair < t->first_pair[s + 1]; pair++) {
      Entries row = usable_entries(t, usable, pair);
      found.owner[pair] = s;
      for (int64_t k = row.first; k < row.end; k++)
        found.pair[found.first[t->rows.successor[k] + 1]++] = (int32_t)pair;
    }
  }
  return found;
}
