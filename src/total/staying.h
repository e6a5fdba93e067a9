/* What staying for ever can earn in a level loop that has a choice or a period. */
#pragma once

#include "total/plan.h"

/* For the measured loops whose staying is not yet attained. False if memory ran out. */
bool sweep_levels(const Question *question, const Plan *plan, Levels *levels);
