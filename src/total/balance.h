/* Whether the rewards of a loop cancel exactly, in the numbers that the user gave. */
#pragma once

#include "total/levels.h"
#include "total/total.h"

/* Of the loops that are marked in `level`, leaves marked those that it proves level. The list is of
 * the question's problem, and the question has a model. Where heights are sums along paths it sets
 * them in `levels`, with their doubts. */
Status prove_level(const Question *question, const LoopList *list, const Host *host, bool *level,
                   Levels *levels, Error *error);
