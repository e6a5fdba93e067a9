#include "kernel/screen.h"

#include <float.h>
#include <math.h>

Screen screen_open(Pool *pool, const Problem *problem, int threads, int64_t batch) {
  const Transitions *t = problem->transitions;
  int64_t room = threads * (batch + 1);
  return (Screen){.problem = problem,
                  .wake = pool_zeros(pool, t->pairs, sizeof(float)),
                  .seen = pool_array(pool, t->states, sizeof(double)),
                  .batch = batch + 1,
                  .picks = pool_array(pool, room, sizeof(int32_t)),
                  .rows = pool_array(pool, room, sizeof(int32_t)),
                  .first_pick = pool_array(pool, room, sizeof(int64_t)),
                  .rewards = pool_array(pool, room, sizeof(double))};
}

/* The drift also covers the rounding of both backups, and the margin within which actions tie. */
void screen_advance(Screen *screen, const Host *host, const double *values, double size) {
  const Transitions *t = screen->problem->transitions;
  if (screen->has_begun) {
    Span moved = vector_span(host, values, screen->seen, t->states);
    double rounding = (16.0 * t->widest + 128) * UNIT_ROUNDOFF * (screen->size + size);
    screen->drift += screen->problem->discount * (moved.high - moved.low) + rounding;
    screen->drift *= 1 + 8 * UNIT_ROUNDOFF;
  }
  screen->has_begun = true;
  vector_add(host, screen->seen, values, NULL, 0, t->states);
}

/* Rounds down, with room to spare. */
static inline float wake_at(double drift, double gap) {
  return (float)smaller((drift + gap) * (1 - 4.0 * FLT_EPSILON), FLT_MAX);
}

/* Lists the batch's pairs that are awake, and where each state's begin. Gives their number.
 * `before` is room for a count a pair. */
static int64_t pick(const Screen *screen, const Selection *all, int32_t *picks, int64_t *first,
                    int32_t *before) {
  const float *wake = screen->wake + all->first_pair[0];
  float now =
      screen->drift < FLT_MAX / 2 ? (float)screen->drift * (1 + FLT_EPSILON) + FLT_MIN : INFINITY;
  int64_t pairs = all->first_pair[all->states] - all->first_pair[0];
  int32_t picked = 0;
  for (int32_t k = 0; k < pairs; k++) {
    before[k] = picked;
    picks[picked] = k;
    picked += wake[k] <= now;
  }
  for (int32_t s = 0; s < all->states; s++)
    first[s] = before[all->first_pair[s] - all->first_pair[0]];
  first[all->states] = picked;
  return picked;
}

double screen_backup(const Screen *screen, Selection selection, const double *values, double *q) {
  const Transitions *t = screen->problem->transitions;
  int64_t room = parallel_lane() * screen->batch;
  int32_t *picks = screen->picks + room;
  int32_t *rows = screen->rows + room;
  double *rewards = screen->rewards + room;
  int64_t *first_pick = screen->first_pick + room;
  const int64_t *first_pair = selection.first_pair;
  int64_t picked = pick(screen, &selection, picks, first_pick, rows);
  for (int64_t k = 0; k < picked; k++) {
    rows[k] = (int32_t)pair_row(t, first_pair[0] + picks[k]);
    rewards[k] = selection.reward[picks[k]];
    __builtin_prefetch(t->rows.first + rows[k]);
  }
  const Kernel *kernel = best_kernel();
  Affine map = {&t->rows, rows, rewards, screen->problem->discount};
  bool dense = 2 * picked > first_pair[selection.states] - first_pair[0];
  (dense ? kernel->apply : kernel->apply_scattered)(&map, 0, picked, values, q);
  selection.first_pair = first_pick;
  selection.reward = rewards;
  double shortfall = kernel->select(&selection);
  float *wake = screen->wake + first_pair[0];
  for (int32_t s = 0; s < selection.states; s++) {
    for (int64_t k = first_pick[s]; k < first_pick[s + 1]; k++)
      wake[picks[k]] = wake_at(screen->drift, selection.best[s] - q[k]);
    int64_t pair = first_pair[0] + picks[first_pick[s] + selection.choice[s]];
    selection.choice[s] = (int32_t)(pair - first_pair[s]);
  }
  return shortfall;
}

void screen_record(const Screen *screen, const Selection *selection) {
  const int64_t *first_pair = selection->first_pair;
  double drift = screen->drift;
  for (int32_t s = 0; s < selection->states; s++)
    for (int64_t k = first_pair[s]; k < first_pair[s + 1]; k++)
      screen->wake[k] = wake_at(drift, selection->best[s] - selection->q[k - first_pair[0]]);
}
