#include "linear/elimination.h"

/* Roundings that an operation on a row has beside one an entry. */
enum { ROW_ROUNDINGS = 4, LEAST_BUDGET = 100000 };

Elimination elimination_open(Pool *pool, int32_t states) {
  return (Elimination){.first = pool_zeros(pool, states + 1LL, sizeof(int64_t)),
                       .dense = pool_zeros(pool, states, sizeof(double)),
                       .later = pool_array(pool, states, sizeof(int32_t))};
}

void elimination_close(Elimination *room) {
  memory_free(room->successor);
  memory_free(room->probability);
}

/* Adds a multiple of some entries to the row of state i, and lists the later states that it gains.
 */
static inline void add_entries(Elimination *room, int32_t i, double factor,
                               const int32_t *successor, const double *probability, int64_t count) {
  double *dense = room->dense;
  int32_t later_count = room->later_count;
  for (int64_t k = 0; k < count; k++) {
    int32_t j = successor[k];
    double before = dense[j];
    dense[j] = before + factor * probability[k];
    if (before == 0 && j > i && dense[j] > 0)
      room->later[later_count++] = j;
  }
  room->later_count = later_count;
  room->work += (double)(count + ROW_ROUNDINGS);
}

/* Replaces each step to an earlier state by where that state leads. Gives the new right side. */
static double reduce_row(Elimination *room, const Rows *rows, int64_t row, int32_t i, double b,
                         const double *x) {
  int32_t lowest = i;
  for (int64_t k = rows->first[row]; k < rows->first[row + 1]; k++)
    lowest = rows->successor[k] < lowest ? rows->successor[k] : lowest;
  room->later_count = 0;
  add_entries(room, i, 1, rows->successor + rows->first[row], rows->probability + rows->first[row],
              row_width(rows, row));
  for (int32_t j = lowest; j < i; j++) {
    double factor = room->dense[j];
    if (factor == 0)
      continue;
    int64_t first = room->first[j];
    room->dense[j] = 0;
    b += factor * x[j];
    add_entries(room, i, factor, room->successor + first, room->probability + first,
                room->first[j + 1] - first);
  }
  room->dense[i] = 0;
  room->work += (i - lowest) / 2.0 + room->later_count + ROW_ROUNDINGS;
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

/* Rows seldom grow cheaper, so it gives up once it is well ahead of its share of the budget. */
bool eliminate_states(Elimination *room, const Transitions *t, const int32_t *choice,
                      const double *b, double budget, double *x) {
  int32_t size = t->states - 1;
  room->work = 0;
  for (int32_t i = 0; i < size; i++) {
    int64_t pair = t->first_pair[i] + choice[i];
    double side = reduce_row(room, &t->rows, pair_row(t, pair), i, b[pair], x);
    double pivot = store_row(room, i);
    if (pivot == 0 || room->work > LEAST_BUDGET + budget * (0.02 + (double)i / size))
      return false;
    x[i] = side / pivot;
  }
  x[size] = 0;
  for (int32_t i = size - 1; i >= 0; i--)
    for (int64_t k = room->first[i]; k < room->first[i + 1]; k++)
      x[i] += room->probability[k] * x[room->successor[k]];
  return true;
}
