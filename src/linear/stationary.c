/* Row i, once the states before it are eliminated, is how the chain moves when it is watched only
 * in states from i on. */
#include "linear/stationary.h"

#include <amd.h>
#include <math.h>

#include "linear/heap.h"

typedef SuiteSparse_long Index;

EliminationPlan plan_elimination(const Graph *chain, Pool *pool) {
  Pool scratch = {0};
  int32_t size = chain->nodes;
  EliminationPlan plan = {.order = pool_array(pool, size, sizeof(int32_t))};
  int64_t entries = 0;
  for (int32_t s = 0; s < size; s++)
    entries += end_of_edges(chain, s) - first_edge(chain, s);
  Index *first = pool_zeros(&scratch, size + 1LL, sizeof(Index));
  Index *index = pool_array(&scratch, entries, sizeof(Index));
  Index *order = pool_array(&scratch, size, sizeof(Index));
  pool->failed |= scratch.failed;
  for (int32_t s = 0; !pool->failed && s < size; s++) {
    first[s + 1] = first[s];
    for (int64_t k = first_edge(chain, s); k < end_of_edges(chain, s); k++)
      index[first[s + 1]++] = chain->rows->successor[k];
  }
  double info[AMD_INFO] = {0};
  pool->failed = pool->failed || amd_l_order(size, first, index, order, NULL, info) < AMD_OK;
  for (int32_t i = 0; !pool->failed && i < size; i++)
    plan.order[i] = (int32_t)order[i];
  plan.entries = 2 * info[AMD_LNZ];
  plan.multiplications = info[AMD_NMULTSUBS_LU];
  pool_release(&scratch);
  return plan;
}

/* Rows that grow at their end. */
typedef struct {
  int64_t *first;
  int32_t *column;
  double *entry;
  int64_t count, room;
} Factor;

typedef struct {
  const Graph *chain;
  const int32_t *order;
  int32_t *place;  /* of each state in the order */
  Factor entering; /* row i: the chance of entering each earlier state on the way out of i */
  Factor leaving;  /* row i: where among the later states a move out of i ends */
  double *away;    /* the chance that row i moves to a later state at all */
  /* The row being worked on: its entries, and its columns before and after the diagonal. */
  double *row;
  int32_t *seen_in, *later;
  int32_t later_count;
  Heap earlier;
} Elimination;

/* Starts with room for an entry a row. */
static Factor factor_open(Pool *pool, int64_t rows) {
  Factor factor = {.first = pool_zeros(pool, rows + 1, sizeof(int64_t)),
                   .column = memory_array(rows, sizeof(int32_t)),
                   .entry = memory_array(rows, sizeof(double)),
                   .room = rows};
  pool->failed |= !factor.column || !factor.entry;
  return factor;
}

static void factor_close(Factor *factor) {
  memory_free(factor->column);
  memory_free(factor->entry);
}

static bool append(Factor *factor, int32_t column, double entry) {
  if (factor->count == factor->room &&
      !(memory_reserve(&factor->column, &factor->room, factor->count + 1, sizeof(int32_t)) &&
        memory_resize(&factor->entry, factor->room, sizeof(double))))
    return false;
  factor->column[factor->count] = column;
  factor->entry[factor->count++] = entry;
  return true;
}

static inline void add_to_row(Elimination *e, int32_t i, int32_t column, double amount) {
  if (e->seen_in[column] == i + 1) {
    e->row[column] += amount;
    return;
  }
  e->seen_in[column] = i + 1;
  e->row[column] = amount;
  if (column < i)
    heap_push(&e->earlier, column);
  else if (column > i)
    e->later[e->later_count++] = column;
}

static bool close_row(Elimination *e, int32_t i) {
  double away = 0;
  for (int32_t k = 0; k < e->later_count; k++)
    away += e->row[e->later[k]];
  e->away[i] = away;
  for (int32_t k = 0; k < e->later_count && away > 0; k++)
    if (!append(&e->leaving, e->later[k], e->row[e->later[k]] / away))
      return false;
  e->later_count = 0;
  e->entering.first[i + 1] = e->entering.count;
  e->leaving.first[i + 1] = e->leaving.count;
  return true;
}

static bool eliminate_row(Elimination *e, int32_t i) {
  const Graph *chain = e->chain;
  const Factor *leaving = &e->leaving;
  for (int64_t k = first_edge(chain, e->order[i]); k < end_of_edges(chain, e->order[i]); k++)
    add_to_row(e, i, e->place[chain->rows->successor[k]], chain->rows->probability[k]);
  while (e->earlier.count > 0) {
    int32_t earlier = heap_pop(&e->earlier);
    double chance = e->row[earlier];
    if (!append(&e->entering, earlier, chance))
      return false;
    for (int64_t k = leaving->first[earlier]; k < leaving->first[earlier + 1]; k++)
      add_to_row(e, i, leaving->column[k], chance * leaving->entry[k]);
  }
  return close_row(e, i);
}

/* A number that is not negative, of any size: a long queue's odds pass 10^1000000. */
typedef struct {
  double fraction;
  int64_t exponent;
} Odds;

static Odds odds_of(double x, int64_t exponent) {
  int more = 0;
  double fraction = frexp(x, &more);
  return (Odds){fraction, x > 0 ? exponent + more : INT64_MIN / 4};
}

/* In units of 2^exponent, which is no less than its own. */
static double odds_in(Odds odds, int64_t exponent) {
  return exponent - odds.exponent > 2000 ? 0
                                         : ldexp(odds.fraction, (int)(odds.exponent - exponent));
}

static int64_t greater(int64_t a, int64_t b) {
  return a > b ? a : b;
}

static Odds odds_sum(Odds a, Odds b) {
  int64_t exponent = greater(a.exponent, b.exponent);
  return odds_of(odds_in(a, exponent) + odds_in(b, exponent), exponent);
}

/* What flows into a state from the later ones flows out again. Where the chance of that has
 * underflowed, the answer stands only if the later states are negligible even so. */
static bool find_odds(const Elimination *e, Odds *odds, int64_t *greatest) {
  const double least = 0x1p-960;
  int32_t last = e->chain->nodes - 1;
  for (int32_t i = 0; i <= last; i++)
    odds[i] = odds_of(i == last, 0);
  *greatest = odds[last].exponent;
  for (int32_t i = last; i >= 0; i--) {
    if (i < last)
      odds[i] = odds_of(odds[i].fraction / fmax(e->away[i], least), odds[i].exponent);
    if (i < last && e->away[i] < least && odds[i].exponent < *greatest + 200)
      return false;
    *greatest = greater(*greatest, odds[i].exponent);
    for (int64_t k = e->entering.first[i]; k < e->entering.first[i + 1]; k++) {
      Odds *into = &odds[e->entering.column[k]];
      *into = odds_sum(*into, odds_of(odds[i].fraction * e->entering.entry[k], odds[i].exponent));
    }
  }
  return true;
}

static Status eliminate(Elimination *e, Odds *odds, const Host *host, double *distribution,
                        Error *error) {
  int32_t size = e->chain->nodes;
  for (int32_t i = 0; i < size; i++)
    e->place[e->order[i]] = i;
  for (int32_t i = 0; i < size; i++) {
    if (!eliminate_row(e, i))
      return fail_no_memory(error);
    if (host_interrupted(host))
      return fail_interrupted(error);
  }
  int64_t greatest = 0;
  if (!find_odds(e, odds, &greatest))
    return fail(error, "parts of the chain are joined by chances below 1e-289, which is too "
                       "little to weigh them against each other");
  long double total = 0;
  for (int32_t i = 0; i < size; i++)
    total += odds_in(odds[i], greatest);
  for (int32_t i = 0; i < size; i++)
    distribution[e->order[i]] = (double)(odds_in(odds[i], greatest) / total);
  return STATUS_OK;
}

Status eliminate_for_stationary(const Graph *chain, const EliminationPlan *plan, const Host *host,
                                double *distribution, Error *error) {
  Pool pool = {0};
  int64_t size = chain->nodes;
  Elimination e = {.chain = chain,
                   .order = plan->order,
                   .place = pool_array(&pool, size, sizeof(int32_t)),
                   .entering = factor_open(&pool, size),
                   .leaving = factor_open(&pool, size),
                   .away = pool_array(&pool, size, sizeof(double)),
                   .row = pool_array(&pool, size, sizeof(double)),
                   .seen_in = pool_zeros(&pool, size, sizeof(int32_t)),
                   .earlier.columns = pool_array(&pool, size, sizeof(int32_t)),
                   .later = pool_array(&pool, size, sizeof(int32_t))};
  Odds *odds = pool_array(&pool, size, sizeof *odds);
  Status status =
      pool.failed ? fail_no_memory(error) : eliminate(&e, odds, host, distribution, error);
  factor_close(&e.entering);
  factor_close(&e.leaving);
  pool_release(&pool);
  return status;
}
