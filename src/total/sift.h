/* The search for level loops. */
#pragma once

#include "total/plan.h"

/* Looks among the pairs in `likely`, which it spoils, and sets the plan's levels if it finds any.
 * Marks in `flat` the pairs of loops that cancel to about 12 digits but are not proved level.
 * Nothing is proved of a question that has no model. */
Status find_levels(const Question *question, Plan *plan, const Host *host, bool *likely, bool *flat,
                   Error *error);
