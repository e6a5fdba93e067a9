#include "cluster/block.h"

#include <string.h>

void block_open(Block *block, const Problem *share) {
  const Transitions *from = share->transitions;
  Transitions *t = &block->transitions;
  *t = *from;
  t->states += from->ghosts;
  t->pairs += from->ghosts;
  t->terminals += from->ghosts;
  t->ghosts = 0;
  t->rows.count++;
  t->first_pair = pool_array(&block->pool, t->states + 1LL, sizeof(int64_t));
  t->rows.first = pool_array(&block->pool, t->rows.count + 1, sizeof(int64_t));
  t->row_of = pool_array(&block->pool, t->pairs, sizeof(int32_t));
  block->reward = pool_zeros(&block->pool, t->pairs, sizeof(double));
  block->problem = (Problem){t, block->reward, share->discount};
  if (block->pool.failed)
    return;
  memcpy(t->rows.first, from->rows.first, (size_t)t->rows.count * sizeof(int64_t));
  t->rows.first[t->rows.count] = from->rows.first[from->rows.count];
  for (int64_t s = 0; s <= t->states; s++)
    t->first_pair[s] = s < from->states ? from->first_pair[s] : from->pairs + (s - from->states);
  for (int64_t pair = 0; pair < t->pairs; pair++)
    t->row_of[pair] = (int32_t)(pair < from->pairs ? pair_row(from, pair) : from->rows.count);
}
