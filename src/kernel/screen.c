#include "kernel/screen.h"

#include <float.h>
#include <math.h>

/* The states of a batch that have a contest, and their pairs that are awake. */
struct Picks {
  int32_t *state, *choice; /* within the batch, and within the state's picks */
  double *best;
  int64_t *first;
  int32_t *pair, *row; /* the pair counts from the batch's first */
  double *reward;
};

Screen screen_open(Pool *pool, const Problem *problem, int threads, int64_t batch) {
  const Transitions *t = problem->transitions;
  Screen screen = {.problem = problem,
                   .picks = pool_array(pool, threads, sizeof(struct Picks)),
                   .wake = pool_zeros(pool, t->pairs, sizeof(float)),
                   .leader = pool_zeros(pool, t->states, sizeof(int32_t)),
                   .rivals = pool_zeros(pool, t->states, sizeof(float)),
                   .seen = pool_array(pool, t->states, sizeof(double))};
  int64_t room = batch + 1;
  for (int lane = 0; screen.picks && lane < threads; lane++)
    screen.picks[lane] = (struct Picks){
        pool_array(pool, room, sizeof(int32_t)), pool_array(pool, room, sizeof(int32_t)),
        pool_array(pool, room, sizeof(double)),  pool_array(pool, room, sizeof(int64_t)),
        pool_array(pool, room, sizeof(int32_t)), pool_array(pool, room, sizeof(int32_t)),
        pool_array(pool, room, sizeof(double))};
  return screen;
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

/* Rounds up. */
static float present_drift(const Screen *screen) {
  double drift = screen->drift;
  return drift < FLT_MAX / 2 ? (float)drift * (1 + FLT_EPSILON) + FLT_MIN : INFINITY;
}

/* A state whose leader's value is known, and whose other actions all sleep, is done. Gives the
 * number of the rest. */
static int32_t pick_states(const Screen *screen, int32_t first, const Selection *all,
                           const int32_t *known, int32_t *states) {
  const int32_t *leader = screen->leader + first;
  const float *rivals = screen->rivals + first;
  float now = present_drift(screen);
  int32_t count = 0;
  for (int32_t s = 0; s < all->states; s++) {
    all->choice[s] = leader[s];
    states[count] = s;
    count += !known || ((known[first + s] != leader[s]) | (rivals[s] <= now));
  }
  return count;
}

static void pick_pairs(const Screen *screen, const Selection *all, int32_t count,
                       struct Picks picks) {
  const Transitions *t = screen->problem->transitions;
  int64_t base = all->first_pair[0];
  const float *wake = screen->wake + base;
  float now = present_drift(screen);
  int64_t picked = 0;
  for (int32_t i = 0; i < count; i++) {
    const int64_t *pairs = all->first_pair + picks.state[i];
    picks.first[i] = picked;
    for (int64_t k = pairs[0] - base, end = pairs[1] - base; k < end; k++) {
      picks.pair[picked] = (int32_t)k;
      picked += wake[k] <= now;
    }
  }
  picks.first[count] = picked;
  for (int64_t k = 0; k < picked; k++) {
    picks.row[k] = (int32_t)pair_row(t, base + picks.pair[k]);
    picks.reward[k] = all->reward[picks.pair[k]];
    __builtin_prefetch(t->rows.first + picks.row[k]);
  }
}

/* The leader is left out of the least by standing in for a pair that never wakes. */
static inline void note_leader(const Screen *screen, int32_t state, const int64_t *pairs,
                               int32_t leader) {
  float *wake = screen->wake + pairs[0];
  float own = wake[leader];
  float least = INFINITY;
  wake[leader] = INFINITY;
  for (int64_t k = 0, count = pairs[1] - pairs[0]; k < count; k++)
    least = wake[k] < least ? wake[k] : least;
  wake[leader] = own;
  screen->leader[state] = leader;
  screen->rivals[state] = least;
}

double screen_backup(const Screen *screen, int32_t first, const Selection *all,
                     const int32_t *known, const double *values, double *q) {
  const Kernel *kernel = best_kernel();
  const int64_t *first_pair = all->first_pair;
  struct Picks picks = screen->picks[parallel_lane()];
  int32_t count = pick_states(screen, first, all, known, picks.state);
  pick_pairs(screen, all, count, picks);
  Affine map = {&screen->problem->transitions->rows, picks.row, picks.reward,
                screen->problem->discount};
  bool dense = 2 * picks.first[count] > first_pair[all->states] - first_pair[0];
  (dense ? kernel->apply : kernel->apply_scattered)(&map, 0, picks.first[count], values, q);
  double shortfall = kernel->select(
      &(Selection){count, picks.first, q, picks.reward, NULL, picks.best, picks.choice});
  float *wake = screen->wake + first_pair[0];
  double drift = screen->drift;
  for (int32_t i = 0; i < count; i++) {
    int32_t s = picks.state[i];
    for (int64_t k = picks.first[i]; k < picks.first[i + 1]; k++)
      wake[picks.pair[k]] = wake_at(drift, picks.best[i] - q[k]);
    int64_t pair = first_pair[0] + picks.pair[picks.first[i] + picks.choice[i]];
    all->best[s] = picks.best[i];
    all->choice[s] = (int32_t)(pair - first_pair[s]);
    note_leader(screen, first + s, first_pair + s, all->choice[s]);
  }
  return shortfall;
}

void screen_record(const Screen *screen, int32_t first, const Selection *all) {
  const int64_t *first_pair = all->first_pair;
  double drift = screen->drift;
  for (int32_t s = 0; s < all->states; s++) {
    for (int64_t k = first_pair[s]; k < first_pair[s + 1]; k++)
      screen->wake[k] = wake_at(drift, all->best[s] - all->q[k - first_pair[0]]);
    screen->rivals[first + s] = 0;
  }
}
