/* The reward process of the policy being evaluated. */
#pragma once

#include "base/memory.h"
#include "kernel/vector.h"

/* Start from {0}. */
typedef struct {
  const Problem *problem;
  const Host *host;
  int32_t states;
  int64_t entries;
  Affine map; /* v to r + γPv; its rows are the problem's own, or the compact copy */

  bool is_set;
  int32_t *choice;
  int32_t *row_of;
  double *reward;
  Rows copy;
  int64_t copy_room;
  Pool pool;
} Chain;

bool chain_open(Chain *chain, const Problem *problem, const Host *host);
void chain_close(Chain *chain);

void chain_set_policy(Chain *chain, const int32_t *choice);

/* Copies the policy's rows together, where that makes sweeps quicker and there is memory for it. */
void chain_compact(Chain *chain);

/* next = r + γP values. Gives the span of the change if `measure` is set. */
Span chain_sweep(const Chain *chain, const double *values, double *next, bool measure);

static inline int64_t chain_row(const Chain *chain, int32_t state) {
  return chain->map.row_of ? chain->map.row_of[state] : state;
}
