/* A system of equations in the form that sweeps, elimination and coarsening all want:
 *
 *   x[i] = b[i] + Σ weight[k] x[column[k]]    over row i's entries, none of them on the diagonal.
 *
 * Self-loops are solved out, so a row's weights and its leak sum to 1. */
#pragma once

#include "base/memory.h"

typedef struct {
  int32_t size;
  int64_t *first; /* size + 1 */
  int32_t *column;
  double *weight;
  double *leak;     /* kept apart, since 1 - Σ weight would cancel */
  double *diagonal; /* what each equation was divided by */
} System;

/* The caller tests the pool. */
System system_room(Pool *pool, int32_t size, int64_t entries);

static inline int64_t system_entries(const System *system) {
  return system->first[system->size];
}

/* Ends row i at entry `end`, dividing it and its leak by their sum. */
static inline void system_close_row(System *system, int32_t i, int64_t end, double leak) {
  double diagonal = leak;
  for (int64_t k = system->first[i]; k < end; k++)
    diagonal += system->weight[k];
  double inverse = 1 / diagonal;
  for (int64_t k = system->first[i]; k < end; k++)
    system->weight[k] *= inverse;
  system->first[i + 1] = end;
  system->leak[i] = leak * inverse;
  system->diagonal[i] = diagonal;
}

/* One Gauss-Seidel sweep. Gives the greatest change, times its row's diagonal. */
double system_sweep(const System *system, const double *b, double *x);

/* y = x - Wx */
void system_apply(const System *system, const double *x, double *y);
