/* Numbers held in two doubles, for where one rounds too much. */
#pragma once

typedef struct {
  double high, low;
} Wide;

/* The rounded sum, and exactly what the rounding lost. Either term may be the larger. */
static inline Wide exact_sum(double a, double b) {
  double sum = a + b;
  double from_b = sum - a;
  return (Wide){sum, (a - (sum - from_b)) + (b - from_b)};
}
