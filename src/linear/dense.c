#include "linear/dense.h"

int dense_solve(Dense *system, double least, double *x) {
  int size = system->size;
  int rank = 0;
  double inverse[DENSE_LIMIT];
  for (int i = 0; i < size; i++)
    inverse[i] = system->rows[i][i];
  for (int i = 0; i < size; i++) {
    const double *row = system->rows[i];
    inverse[i] = row[i] > least * inverse[i] ? 1 / row[i] : 0;
    rank += inverse[i] != 0;
    for (int k = i + 1; k < size; k++) {
      double factor = system->rows[k][i] * inverse[i];
      for (int j = i + 1; j < size; j++)
        system->rows[k][j] -= factor * row[j];
      x[k] -= factor * x[i];
    }
  }
  for (int i = size; i-- > 0;) {
    for (int j = i + 1; j < size; j++)
      x[i] -= system->rows[i][j] * x[j];
    x[i] *= inverse[i];
  }
  return rank;
}
