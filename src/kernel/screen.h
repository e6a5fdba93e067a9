/* Lets a backup skip the pairs that cannot have caught up with their state's best.
 *
 * Between two backups, two actions of a state draw together by at most γ times the span of the
 * change in the values. `drift` adds that up. A pair that was `gap` behind sleeps until the drift
 * has grown by as much, so a skipped pair is never best and the bound stays proved. */
#pragma once

#include "base/memory.h"
#include "kernel/vector.h"

typedef struct {
  const Problem *problem;
  float *wake;     /* pairs; the drift from which a pair must be looked at again */
  int32_t *leader; /* states; the action last chosen */
  float *rivals;   /* states; the earliest wake of its other actions */
  double *seen;    /* states; the values of the latest backup */
  double size;     /* the greatest size of those values and their backup, which the caller sets */
  double drift;
  bool has_begun;
  struct Picks *picks; /* for each thread */
} Screen;

/* The caller tests the pool. */
Screen screen_open(Pool *pool, const Problem *problem, int threads, int64_t batch);

/* Comes before each backup. `size` is the greatest size of a value. */
void screen_advance(Screen *screen, const Host *host, const double *values, double size);

/* Evaluates the pairs that are awake in the batch of states from `first`, into the room `q`, and
 * selects among them. Gives what the kernel's `select` gives. The selection has no incumbent.
 * Unless `known` is NULL, `best` comes holding the value of each state's action known[s]. */
double screen_backup(const Screen *screen, int32_t first, const Selection *all,
                     const int32_t *known, const double *values, double *q);

/* Takes note of a selection that was made among all the pairs of a batch. */
void screen_record(const Screen *screen, int32_t first, const Selection *all);
