/* Arithmetic on whole vectors. Sums run over fixed blocks, so no result depends on the threads. */
#pragma once

#include "base/host.h"
#include "kernel/kernel.h"

/* Calls task(context, first, last) on consecutive ranges that cover 0 to count - 1, on as many
 * threads as pay for `work` in all. */
void for_ranges(const Host *host, int64_t count, int64_t work,
                void (*task)(void *context, int64_t first, int64_t last), void *context);

/* The same for tasks that each give a span. It gives the span of them all. */
Span span_over_ranges(const Host *host, int64_t count, int64_t work,
                      Span (*task)(void *context, int64_t first, int64_t last), void *context);

/* Of x - y, or of x where y is NULL. */
Span vector_span(const Host *host, const double *x, const double *y, int64_t count);

/* out = x + y + shift. A NULL x or y stands for zeros, and `out` may be either. */
void vector_add(const Host *host, double *out, const double *x, const double *y, double shift,
                int64_t count);

/* y = map(x) for the map's first `count` entries, which hold `entries` transitions. */
void vector_apply(const Host *host, const Affine *map, int64_t count, int64_t entries,
                  const double *x, double *y);

enum { MOST_SUMS = 16 };

/* Calls task(context, first, last, part) on fixed blocks, each of which adds to `sums` zeros in
 * `part`, and writes the totals. */
void sum_over_blocks(const Host *host, int64_t count, int sums,
                     void (*task)(void *context, int64_t first, int64_t last, double *part),
                     void *context, double *totals);

static inline void swap_vectors(double **a, double **b) {
  double *first = *a;
  *a = *b;
  *b = first;
}
