#include "linear/piecewise.h"

#include <math.h>
#include <string.h>

#include "linear/multigrid.h"

enum { OUTSIDE = -1 };

typedef struct {
  const Chain *chain;
  double gain, target;
  double *values;
  int32_t *position; /* of each state in the component being solved, or OUTSIDE */
} Pieces;

/* 1 - γ p(s, s) is summed from the other entries, as it would otherwise cancel. */
static inline void solve_alone(const Pieces *pieces, int32_t s) {
  const Affine *map = &pieces->chain->map;
  const Rows *rows = map->rows;
  int64_t row = chain_row(pieces->chain, s);
  double sum = 0;
  double away = 0;
  bool loops = false;
  for (int64_t k = rows->first[row]; k < rows->first[row + 1]; k++) {
    bool is_self = rows->successor[k] == s;
    double p = is_self ? 0 : rows->probability[k];
    sum += p * pieces->values[rows->successor[k]];
    away += p;
    loops |= is_self;
  }
  double value = (map->offset[s] - pieces->gain) + map->scale * sum;
  pieces->values[s] = loops ? value / ((1 - map->scale) + map->scale * away) : value;
}

/* The position of the likeliest other state of the component that a member moves to. */
static int32_t likeliest_successor(const Pieces *pieces, int32_t s) {
  const Rows *rows = pieces->chain->map.rows;
  int64_t row = chain_row(pieces->chain, s);
  int32_t likeliest = OUTSIDE;
  double most = -1;
  for (int64_t k = rows->first[row]; k < rows->first[row + 1]; k++) {
    int32_t next = rows->successor[k];
    if (rows->probability[k] > most && next != s && pieces->position[next] != OUTSIDE) {
      most = rows->probability[k];
      likeliest = pieces->position[next];
    }
  }
  return likeliest;
}

/* Puts each member after its likeliest successor, so that a sweep carries values along the flow. */
static void order_by_flow(const Pieces *pieces, const int32_t *members, int32_t size,
                          int32_t *ordered, bool *placed) {
  int32_t count = 0;
  for (int32_t start = 0; start < size; start++) {
    int32_t first = count;
    for (int32_t i = start; !placed[i]; i = likeliest_successor(pieces, members[i])) {
      placed[i] = true;
      ordered[count++] = members[i];
    }
    for (int32_t last = count - 1; first < last; first++, last--) {
      int32_t state = ordered[first];
      ordered[first] = ordered[last];
      ordered[last] = state;
    }
  }
}

/* Writes the equation of member i for the correction to its value. Gives the right-hand side. */
static double write_equation(const Pieces *pieces, int32_t s, int32_t i, System *system) {
  const Affine *map = &pieces->chain->map;
  const Rows *rows = map->rows;
  int64_t row = chain_row(pieces->chain, s);
  int64_t end = system->first[i];
  double own = pieces->values[s];
  double rise = 0;
  double leak = 1 - map->scale;
  for (int64_t k = rows->first[row]; k < rows->first[row + 1]; k++) {
    int32_t next = rows->successor[k];
    double weight = map->scale * rows->probability[k];
    rise += weight * (pieces->values[next] - own);
    if (pieces->position[next] == OUTSIDE) {
      leak += weight;
    } else if (next != s) {
      system->column[end] = pieces->position[next];
      system->weight[end++] = weight;
    }
  }
  system_close_row(system, i, end, leak);
  return ((map->offset[s] - pieces->gain) + (rise - (1 - map->scale) * own)) / system->diagonal[i];
}

static int64_t entries_of(const Chain *chain, const int32_t *members, int32_t size) {
  int64_t entries = 0;
  for (int32_t i = 0; i < size; i++)
    entries += row_width(chain->map.rows, chain_row(chain, members[i]));
  return entries;
}

static void number(const Pieces *pieces, const int32_t *members, int32_t size) {
  for (int32_t i = 0; i < size; i++)
    pieces->position[members[i]] = i;
}

static bool solve_together(const Pieces *pieces, int32_t *members, int32_t size) {
  Pool pool = {0};
  System system = system_room(&pool, size, entries_of(pieces->chain, members, size));
  int32_t *ordered = pool_array(&pool, size, sizeof(int32_t));
  bool *placed = pool_zeros(&pool, size, sizeof(bool));
  double *b = pool_array(&pool, size, sizeof(double));
  double *x = pool_array(&pool, size, sizeof(double));
  bool solved = !pool.failed;
  if (solved) {
    number(pieces, members, size);
    order_by_flow(pieces, members, size, ordered, placed);
    number(pieces, ordered, size);
    for (int32_t i = 0; i < size; i++)
      b[i] = write_equation(pieces, ordered[i], i, &system);
    solved = multigrid_solve(&system, b, pieces->target, pieces->chain->host, x);
  }
  for (int32_t i = 0; solved && i < size; i++) {
    pieces->values[ordered[i]] += x[i];
    pieces->position[ordered[i]] = OUTSIDE;
  }
  pool_release(&pool);
  return solved;
}

bool solve_piecewise(const Chain *chain, Components *room, double gain, double target,
                     double *values) {
  find_components(&(Graph){chain->states, chain->map.rows, chain->map.row_of}, room);
  Pieces pieces = {chain, gain, target, values, room->mark};
  memset(pieces.position, OUTSIDE, (size_t)chain->states * sizeof(int32_t));
  for (int32_t c = 0; c < room->count; c++) {
    int32_t *members = room->order + room->first[c];
    int32_t size = room->first[c + 1] - room->first[c];
    if (size == 1)
      solve_alone(&pieces, *members);
    else if (!solve_together(&pieces, members, size))
      return false;
  }
  return true;
}
