/* From the returns of independent episodes to an interval that holds their expectation. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "simulate/range.h"

/* Long doubles, so that the square of any return is finite. */
typedef struct {
  long double mean, squares;
} Moments;

/* Starts as {0}. An episode that was cut off enters `worst` and `best` with the least and the most
 * that its tail could have added, so that the truth lies between their expectations. */
typedef struct {
  int64_t episodes, truncated;
  Moments seen, worst, best;
} Tally;

/* What is known of the returns before any is drawn. */
typedef struct {
  Range tail;          /* of the return from where an episode is cut off */
  Returns worst, best; /* of what the tally's fields of those names are given */
} Limits;

/* For episodes that end by themselves or at a horizon. */
Limits limits_of_whole(Returns returns);

/* For episodes that are cut off after so many steps. `at_once` is what one of no steps returns. */
Limits limits_of_cut(Pay pay, int64_t steps, Range at_once);

/* `weight` is the discount that has built up where the episode was cut off. */
void tally_add(Tally *tally, const Limits *limits, double total, bool truncated, double weight);

void tally_merge(Tally *tally, const Tally *other);

typedef struct {
  double mean, standard_error;
  double low, high;
  int64_t truncated;
} Estimate;

/* With at least that confidence, low and high hold the expected return. Overflow is a failure. */
Status estimate_from(const Tally *tally, const Limits *limits, double confidence,
                     Estimate *estimate, Error *error);
