#include "linear/multigrid.h"

#include <math.h>
#include <string.h>

#include "kernel/kernel.h"
#include "linear/coarsen.h"
#include "linear/envelope.h"

enum {
  MOST_LEVELS = 32,
  DIRECTIONS = 6, /* that the outer Krylov iteration remembers */
  MOST_CYCLES = 200,
};

/* Search directions z, and their images under the system, which are kept orthogonal. */
typedef struct {
  double *z[DIRECTIONS], *image[DIRECTIONS];
  double square[DIRECTIONS];
} Directions;

typedef struct {
  System system;
  Envelope factors; /* on the last level only */
  int32_t *group;   /* on all others */
  double *b, *x;
  int steps; /* Krylov steps for each visit */
  Directions directions;
} Level;

typedef struct {
  Level levels[MOST_LEVELS];
  int count;
  Pool pool;
} Hierarchy;

static double dot(const System *system, const double *x, const double *y) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int32_t i = 0; i < system->size; i++)
    sum += x[i] * y[i];
  return sum;
}

static void add_multiple(const System *system, double *y, double factor, const double *x) {
#pragma omp simd
  for (int32_t i = 0; i < system->size; i++)
    y[i] += factor * x[i];
}

static void solve_level(Level *level);

/* Sweep, correct from the level below, sweep. */
static void cycle(Level *level, double *z, double *image) {
  const System *system = &level->system;
  Level *coarse = level + 1;
  memset(z, 0, (size_t)system->size * sizeof(double));
  memset(coarse->b, 0, (size_t)coarse->system.size * sizeof(double));
  system_sweep(system, level->b, z);
  system_apply(system, z, image);
  for (int32_t i = 0; i < system->size; i++)
    coarse->b[level->group[i]] += (level->b[i] - image[i]) * system->diagonal[i];
  for (int32_t g = 0; g < coarse->system.size; g++)
    coarse->b[g] /= coarse->system.diagonal[g];
  solve_level(coarse);
  for (int32_t i = 0; i < system->size; i++)
    z[i] += coarse->x[level->group[i]];
  system_sweep(system, level->b, z);
  system_apply(system, z, image);
}

/* One step of the generalised conjugate residual method. It leaves the residual in `b`. */
static void krylov_step(Level *level, int step) {
  const System *system = &level->system;
  Directions *kept = &level->directions;
  int slot = step % DIRECTIONS;
  double *z = kept->z[slot];
  double *image = kept->image[slot];
  cycle(level, z, image);
  for (int k = 0; k < DIRECTIONS && k < step; k++) {
    if (k == slot)
      continue;
    double overlap = kept->square[k] > 0 ? dot(system, image, kept->image[k]) / kept->square[k] : 0;
    add_multiple(system, image, -overlap, kept->image[k]);
    add_multiple(system, z, -overlap, kept->z[k]);
  }
  kept->square[slot] = dot(system, image, image);
  double length = kept->square[slot] > 0 ? dot(system, image, level->b) / kept->square[slot] : 0;
  add_multiple(system, level->x, length, z);
  add_multiple(system, level->b, -length, image);
}

static void solve_level(Level *level) {
  size_t bytes = (size_t)level->system.size * sizeof(double);
  if (!level->group) {
    memcpy(level->x, level->b, bytes);
    envelope_solve(&level->factors, level->x);
    return;
  }
  memset(level->x, 0, bytes);
  for (int step = 0; step < level->steps; step++)
    krylov_step(level, step);
}

static double size_of(const System *system) {
  return (double)(system_entries(system) + system->size);
}

static bool build(Hierarchy *h) {
  Pool *pool = &h->pool;
  double budget = 10 * size_of(&h->levels[0].system);
  for (Level *level = h->levels;; level++) {
    int32_t size = level->system.size;
    level->group = pool_array(pool, size, sizeof(int32_t));
    for (int k = 0; k < level->steps; k++) {
      level->directions.z[k] = pool_array(pool, size, sizeof(double));
      level->directions.image[k] = pool_array(pool, size, sizeof(double));
    }
    if (pool->failed)
      return false;
    Level *coarse = level + 1;
    coarse->system = coarsen(&level->system, level->group, pool);
    coarse->b = pool_array(pool, coarse->system.size, sizeof(double));
    coarse->x = pool_array(pool, coarse->system.size, sizeof(double));
    if (pool->failed)
      return false;
    if (envelope_factor(&coarse->system, budget, pool, &coarse->factors))
      return true;
    coarse->steps = 2.5 * size_of(&coarse->system) <= size_of(&level->system) ? 2 : 1;
  }
}

static double residual_size(const System *system, const double *b) {
  double size = 0;
  for (int32_t i = 0; i < system->size; i++)
    size = larger(size, fabs(b[i]) * system->diagonal[i]);
  return size;
}

bool multigrid_solve(const System *system, double *b, double target, const Host *host, double *x) {
  Hierarchy h = {.levels[0] = {.system = *system, .b = b, .x = x, .steps = DIRECTIONS}};
  Level *top = h.levels;
  memset(x, 0, (size_t)system->size * sizeof(double));
  if (envelope_factor(system, 100 * size_of(system) + 1e4, &h.pool, &top->factors)) {
    solve_level(top);
  } else if (build(&h)) {
    for (int step = 0;
         step < MOST_CYCLES && residual_size(system, b) > target && !host_interrupted(host); step++)
      krylov_step(top, step);
  }
  bool failed = h.pool.failed;
  pool_release(&h.pool);
  return !failed;
}
