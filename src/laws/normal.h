/* The normal distribution on finitely many points. */
#pragma once

#include <stdint.h>

/* For each of some rising points, the chance that it is the nearest to a normal draw. */
void normal_cells(const double *points, int64_t count, double mean, double sd, double *chance);
