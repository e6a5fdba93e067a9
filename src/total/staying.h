/* The heights of level loops, and what staying in one for ever can earn. */
#pragma once

#include "total/plan.h"

/* Fills `levels`, whose list is set and whose unknown heights are NaN, from the plan's pool. The
 * staying is found only if the plan idles. STATUS_INVALID means that the heights are beyond double
 * precision. */
Status measure_levels(const Question *question, Plan *plan, const Host *host, Levels *levels,
                      Error *error);
