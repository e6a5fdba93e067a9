/* Random numbers that depend only on where they are used, and so on no order of evaluation. */
#pragma once

#include <Random123/philox.h>
#include <stdint.h>

/* Two independent numbers, uniform from 0 up to but not including 1. */
typedef struct {
  double action, outcome;
} Draw;

static inline Draw random_draw(uint64_t seed, int64_t episode, int64_t step) {
  philox2x64_ctr_t counter = {{(uint64_t)episode, (uint64_t)step}};
  philox2x64_key_t key = {{seed}};
  philox2x64_ctr_t bits = philox2x64(counter, key);
  return (Draw){(double)(int64_t)(bits.v[0] >> 11) * 0x1p-53,
                (double)(int64_t)(bits.v[1] >> 11) * 0x1p-53};
}

/* The first entry whose running sum passes `uniform`. Where rounding leaves the whole sum short of
 * it, the last entry with a positive probability. */
static inline int64_t pick(const double *probability, int64_t count, double uniform) {
  double sum = 0;
  for (int64_t i = 0; i < count - 1; i++) {
    sum += probability[i];
    if (uniform < sum)
      return i;
  }
  int64_t last = count - 1;
  while (last > 0 && probability[last] == 0)
    last--;
  return last;
}

static inline void running_sums(const double *probability, int64_t count, double *sums) {
  double sum = 0;
  for (int64_t i = 0; i < count; i++)
    sums[i] = sum += probability[i];
}

/* The same entry as `pick` gives, by bisection of the running sums of positive probabilities. */
static inline int64_t pick_by_sums(const double *sums, int64_t count, double uniform) {
  int64_t first = 0;
  while (count > 1) {
    int64_t half = count / 2;
    first += uniform >= sums[first + half - 1] ? half : 0;
    count -= half;
  }
  return first;
}
