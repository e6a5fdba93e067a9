#include "linear/chain.h"

#include <stdatomic.h>

/* Rows wider than this stream as well from where they are. */
enum { COMPACT_WIDTH = 32, PREFETCH_ROWS = 16 };

bool chain_open(Chain *chain, const Problem *problem, const Host *host) {
  const Transitions *t = problem->transitions;
  *chain = (Chain){.problem = problem, .host = host, .states = t->states};
  chain->choice = pool_array(&chain->pool, t->states, sizeof(int32_t));
  chain->row_of = pool_array(&chain->pool, t->states, sizeof(int32_t));
  chain->reward = pool_array(&chain->pool, t->states, sizeof(double));
  return !chain->pool.failed;
}

void chain_close(Chain *chain) {
  memory_free(chain->copy.first);
  memory_free(chain->copy.successor);
  memory_free(chain->copy.probability);
  pool_release(&chain->pool);
}

typedef struct {
  Chain *chain;
  const int32_t *choice;
  atomic_int_fast64_t growth, changed;
} Update;

static void update_range(void *context, int64_t first, int64_t last) {
  Update *update = context;
  Chain chain = *update->chain;
  const Transitions *t = chain.problem->transitions;
  int64_t growth = 0;
  int64_t changed = 0;
  for (int64_t s = first; s < last; s++) {
    if (chain.is_set && chain.choice[s] == update->choice[s])
      continue;
    int64_t pair = t->first_pair[s] + update->choice[s];
    growth -= chain.is_set ? row_width(&t->rows, chain.row_of[s]) : 0;
    chain.choice[s] = update->choice[s];
    chain.row_of[s] = (int32_t)pair_row(t, pair);
    chain.reward[s] = chain.problem->reward[pair];
    growth += row_width(&t->rows, chain.row_of[s]);
    changed++;
  }
  update->growth += growth;
  update->changed += changed;
}

void chain_set_policy(Chain *chain, const int32_t *choice) {
  Update update = {chain, choice, 0, 0};
  for_ranges(chain->host, chain->states, 2 * (int64_t)chain->states, update_range, &update);
  chain->is_set = true;
  chain->entries += update.growth;
  if (update.changed > 0)
    chain->map = (Affine){&chain->problem->transitions->rows, chain->row_of, chain->reward,
                          chain->problem->discount};
}

static void measure_range(void *context, int64_t first, int64_t last) {
  const Chain *chain = context;
  for (int64_t s = first; s < last; s++)
    chain->copy.first[s + 1] = row_width(chain->map.rows, chain->row_of[s]);
}

static void copy_range(void *context, int64_t first, int64_t last) {
  const Chain *chain = context;
  Rows from = *chain->map.rows;
  Rows to = chain->copy;
  for (int64_t s = first; s < last; s++) {
    if (s + PREFETCH_ROWS < last) {
      int64_t coming = from.first[chain->row_of[s + PREFETCH_ROWS]];
      __builtin_prefetch(from.successor + coming);
      __builtin_prefetch(from.probability + coming);
      __builtin_prefetch(from.probability + coming + 8);
    }
    int64_t offset = from.first[chain->row_of[s]] - to.first[s];
    for (int64_t k = to.first[s]; k < to.first[s + 1]; k++) {
      to.successor[k] = from.successor[k + offset];
      to.probability[k] = from.probability[k + offset];
    }
  }
}

static bool make_room(Chain *chain) {
  Rows *copy = &chain->copy;
  if (!copy->first)
    copy->first = memory_array(chain->states + 1LL, sizeof(int64_t));
  if (chain->entries > chain->copy_room) {
    memory_free(copy->successor);
    memory_free(copy->probability);
    int64_t room = chain->entries + chain->entries / 8;
    copy->successor = memory_array(room, sizeof(int32_t));
    copy->probability = memory_array(room, sizeof(double));
    chain->copy_room = copy->successor && copy->probability ? room : 0;
  }
  return copy->first && chain->copy_room >= chain->entries;
}

void chain_compact(Chain *chain) {
  const Rows *rows = chain->map.rows;
  bool scattered = rows->first[rows->count] > 2 * chain->entries;
  if (!scattered || chain->entries > (int64_t)COMPACT_WIDTH * chain->states || !make_room(chain))
    return;
  Rows *copy = &chain->copy;
  copy->count = chain->states;
  for_ranges(chain->host, chain->states, 2 * (int64_t)chain->states, measure_range, chain);
  copy->first[0] = 0;
  for (int32_t s = 0; s < chain->states; s++)
    copy->first[s + 1] += copy->first[s];
  for_ranges(chain->host, chain->states, 2 * chain->entries, copy_range, chain);
  chain->map.rows = copy;
  chain->map.row_of = NULL;
}

Span chain_sweep(const Chain *chain, const double *values, double *next, bool measure) {
  return vector_apply(chain->host, &chain->map, chain->states, chain->entries, values, next,
                      measure);
}
