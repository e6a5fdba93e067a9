/* Elimination on a few equations whose pivots are positive, so that no rows need swapping. */
#pragma once

enum { DENSE_LIMIT = 16 };

typedef struct {
  int size;
  double rows[DENSE_LIMIT][DENSE_LIMIT];
} Dense;

/* Overwrites the right-hand side `x` with the solution, and uses the rows up. An unknown whose
 * pivot has fallen to `least` times its diagonal is set to 0. Gives how many were not. */
int dense_solve(Dense *system, double least, double *x);
