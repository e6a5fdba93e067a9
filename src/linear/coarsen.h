/* Merging states that lead strongly to one another, for the coarse levels of multigrid. */
#pragma once

#include "linear/system.h"

/* Writes each state's group, of about four, to `group`, and gives the system of the groups: the sum
 * of their equations, each times its `diagonal`. The caller tests the pool. */
System coarsen(const System *fine, int32_t *group, Pool *pool);
