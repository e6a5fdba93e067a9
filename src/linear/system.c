#include "linear/system.h"

#include <math.h>

#include "kernel/kernel.h"

System system_room(Pool *pool, int32_t size, int64_t entries) {
  System system = {size,
                   pool_array(pool, size + 1LL, sizeof(int64_t)),
                   pool_array(pool, entries, sizeof(int32_t)),
                   pool_array(pool, entries, sizeof(double)),
                   pool_array(pool, size, sizeof(double)),
                   pool_array(pool, size, sizeof(double))};
  if (system.first)
    system.first[0] = 0;
  return system;
}

static inline double row_sum(const System *system, int32_t i, const double *x, double sum) {
  for (int64_t k = system->first[i]; k < system->first[i + 1]; k++)
    sum += system->weight[k] * x[system->column[k]];
  return sum;
}

double system_sweep(const System *system, const double *b, double *x) {
  System at = *system;
  double change = 0;
  for (int32_t i = 0; i < at.size; i++) {
    double value = row_sum(&at, i, x, b[i]);
    change = larger(change, fabs(value - x[i]) * at.diagonal[i]);
    x[i] = value;
  }
  return change;
}

void system_apply(const System *system, const double *x, double *y) {
  System at = *system;
  for (int32_t i = 0; i < at.size; i++)
    y[i] = x[i] - row_sum(&at, i, x, 0);
}
