#include "linear/elimination.h"

#include <klu.h>

/* Roundings that an operation on a row has beside one an entry. */
enum { ROW_ROUNDINGS = 4, LEAST_BUDGET = 100000 };

Elimination elimination_open(Pool *pool, int32_t states) {
  return (Elimination){.first = pool_zeros(pool, states + 1LL, sizeof(int64_t)),
                       .rank = pool_array(pool, states, sizeof(int32_t)),
                       .x = pool_array(pool, states, sizeof(double)),
                       .dense = pool_zeros(pool, states, sizeof(double)),
                       .earlier.columns = pool_array(pool, states, sizeof(int32_t)),
                       .later = pool_array(pool, states, sizeof(int32_t))};
}

void elimination_close(Elimination *room) {
  memory_free(room->successor);
  memory_free(room->probability);
}

/* Adds to the row of state i. */
static inline void add_entry(Elimination *room, int32_t i, int32_t j, double probability) {
  double before = room->dense[j];
  room->dense[j] = before + probability;
  if (before != 0 || probability == 0)
    return;
  if (j > i)
    room->later[room->later_count++] = j;
  else if (j < i)
    heap_push(&room->earlier, j);
}

/* A step to a state before `solved` pays its value and ends. Gives the right side. */
static double load_row(Elimination *room, const Absorption *chain, int32_t state, int32_t solved) {
  const Rows *rows = &chain->t->rows;
  int64_t pair = chain->t->first_pair[state] + chain->choice[state], row = pair_row(chain->t, pair);
  double b = chain->b[pair];
  room->later_count = 0;
  for (int64_t k = rows->first[row]; k < rows->first[row + 1]; k++) {
    int32_t j = room->rank[rows->successor[k]];
    b += j < solved ? rows->probability[k] * room->x[j] : 0;
    add_entry(room, room->rank[state], j < solved ? chain->t->states - 1 : j, rows->probability[k]);
  }
  room->work += (double)(row_width(rows, row) + ROW_ROUNDINGS);
  return b;
}

/* Replaces each step to an earlier state by where that state leads. Gives the new right side. */
static double reduce_row(Elimination *room, int32_t i, double b) {
  Elimination at = *room;
  int64_t work = ROW_ROUNDINGS;
  while (at.earlier.count > 0) {
    int32_t j = heap_pop(&at.earlier);
    double factor = at.dense[j];
    at.dense[j] = 0;
    b += factor * at.x[j];
    for (int64_t k = at.first[j], end = at.first[j + 1]; k < end; k++)
      add_entry(&at, i, at.successor[k], factor * at.probability[k]);
    work += at.first[j + 1] - at.first[j] + ROW_ROUNDINGS;
  }
  at.dense[i] = 0;
  room->earlier.count = 0;
  room->later_count = at.later_count;
  room->work += (double)(work + at.later_count);
  return b;
}

/* Stores the row, divided by its sum. Gives that sum, or 0 if memory ran out. */
static double store_row(Elimination *room, int32_t i) {
  int64_t first = room->first[i], end = room->first[i + 1] = first + room->later_count;
  bool fits = (end <= room->successor_room && end <= room->probability_room) ||
              (memory_reserve(&room->successor, &room->successor_room, end, sizeof(int32_t)) &&
               memory_reserve(&room->probability, &room->probability_room, end, sizeof(double)));
  double pivot = 0;
  for (int32_t k = 0; k < room->later_count; k++)
    pivot += room->dense[room->later[k]];
  for (int32_t k = 0; k < room->later_count; k++) {
    if (fits) {
      room->successor[first + k] = room->later[k];
      room->probability[first + k] = room->dense[room->later[k]] / pivot;
    }
    room->dense[room->later[k]] = 0;
  }
  return fits ? pivot : 0;
}

/* Solves the ranks from `first` up to `end`, which lead to no later state but the terminal. In the
 * states' own order rows seldom grow cheaper, so it gives up once it is well ahead of its budget.
 */
static bool solve_block(Elimination *room, const Absorption *chain, const int *order, int32_t first,
                        int32_t end) {
  room->first[first] = 0;
  for (int32_t i = first; i < end; i++) {
    double side = reduce_row(room, i, load_row(room, chain, order ? order[i] : i, first));
    double pivot = store_row(room, i);
    if (pivot == 0 ||
        room->work > LEAST_BUDGET + chain->budget * (order ? 1 : 0.02 + (double)i / end))
      return false;
    room->x[i] = side / pivot;
  }
  for (int32_t i = end - 1; i >= first; i--)
    for (int64_t k = room->first[i]; k < room->first[i + 1]; k++)
      room->x[i] += room->probability[k] * room->x[room->successor[k]];
  return true;
}

/* KLU's analysis puts each component after those it leads to, and orders it by minimum degree. */
static klu_symbolic *analyse(const Absorption *chain, klu_common *common) {
  const Transitions *t = chain->t;
  int size = t->states - 1, count = 0;
  if (t->pair_entries > INT32_MAX - size)
    return NULL;
  Pool pool = {0};
  int *first = pool_zeros(&pool, size + 1LL, sizeof(int));
  int *index = pool_array(&pool, t->pair_entries + size, sizeof(int));
  for (int s = 0; !pool.failed && s < size; s++) {
    int64_t row = pair_row(t, t->first_pair[s] + chain->choice[s]);
    index[count++] = s;
    for (int64_t k = t->rows.first[row]; k < t->rows.first[row + 1]; k++)
      if (t->rows.successor[k] < size)
        index[count++] = t->rows.successor[k];
    first[s + 1] = count;
  }
  klu_symbolic *symbolic = pool.failed ? NULL : klu_analyze(size, first, index, common);
  pool_release(&pool);
  return symbolic;
}

/* KLU's estimate counts additions too, and takes every step to have a step back. */
static bool solve_reordered(Elimination *room, const Absorption *chain) {
  klu_common common;
  klu_defaults(&common);
  klu_symbolic *symbolic = analyse(chain, &common);
  bool solved = symbolic && symbolic->est_flops < 8 * chain->budget;
  for (int32_t i = 0; solved && i < symbolic->n; i++)
    room->rank[symbolic->Q[i]] = i;
  for (int block = 0; solved && block < symbolic->nblocks; block++)
    solved = solve_block(room, chain, symbolic->Q, symbolic->R[block], symbolic->R[block + 1]);
  klu_free_symbolic(&symbolic, &common);
  return solved;
}

bool eliminate_states(Elimination *room, const Absorption *chain, double *x) {
  int32_t size = chain->t->states - 1;
  for (int32_t s = 0; s <= size; s++)
    room->rank[s] = s;
  room->work = room->x[size] = 0;
  bool solved =
      chain->reorders ? solve_reordered(room, chain) : solve_block(room, chain, NULL, 0, size);
  for (int32_t s = 0; solved && s <= size; s++)
    x[s] = room->x[room->rank[s]];
  return solved;
}
