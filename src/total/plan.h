/* What the graph alone says of a question. */
#pragma once

#include <math.h>

#include "graph/reachability.h"
#include "total/total.h"

typedef struct {
  const Transitions *transitions;
  const double *reward; /* NULL for zeros */
  const double *noise;  /* as the question's */
  Arrivals arrivals;
  double *fixed;      /* states; the exact value, or NaN where the state is open */
  int32_t *choice;    /* states; an action that earns the fixed value */
  bool *usable;       /* pairs; in open states, those that lead to no infinite value */
  EndComponents free; /* sets of states that reach each other surely and for nothing */
  bool idles;         /* staying in one of them for ever is allowed, and worth 0 */
  Pool pool;
} Plan;

static inline bool is_open(const Plan *plan, int32_t state) {
  return isnan(plan->fixed[state]);
}

/* `plan` starts as {0}, and the caller releases its pool whatever the status. */
Status make_plan(const Question *question, const Host *host, Plan *plan, Error *error);
