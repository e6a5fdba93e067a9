#include "solve/operators.h"

#include <math.h>

#include "solve/bound.h"

void pin_terminal_values(const Problem *problem, double *values) {
  const Transitions *t = problem->transitions;
  for (int32_t s = 0; t->terminals > 0 && s < t->states; s++)
    if (is_terminal(t, s))
      values[s] = problem->reward[t->first_pair[s]];
}

static Status back_up(const Restricted *source, const Host *host, Backup request, Error *error) {
  int32_t states = source->problem->transitions->states;
  Pool pool = {0};
  Backend *backend = NULL;
  if (!request.next)
    request.next = pool_array(&pool, states, sizeof(double));
  if (!request.choice)
    request.choice = pool_array(&pool, states, sizeof(int32_t));
  Status status =
      pool.failed ? fail_no_memory(error) : open_threads(source, host, false, &backend, error);
  if (status == STATUS_OK && !isfinite(backend->operations->backup(backend, &request).change.low))
    status = fail_overflow(error);
  backend_close(backend);
  pool_release(&pool);
  return status;
}

Status operator_backup(const Problem *problem, const double *values, const int32_t *incumbent,
                       const Host *host, double *backup, int32_t *greedy, Error *error) {
  Backup request = {values, incumbent, true, backup, greedy, NULL};
  return back_up(&(Restricted){.problem = problem}, host, request, error);
}

Status operator_policy_backup(const Problem *problem, const double *values, Policy policy,
                              const Host *host, double *backup, Error *error) {
  Backup request = {.values = values, .next = backup};
  return back_up(&(Restricted){problem, policy}, host, request, error);
}

Status operator_q(const Problem *problem, const double *values, const Host *host, double *q,
                  Error *error) {
  const Transitions *t = problem->transitions;
  Affine pairs = pair_values(problem);
  vector_apply(host, &pairs, t->pairs, t->pair_entries, values, q);
  return isfinite(vector_span(host, q, NULL, t->pairs).low) ? STATUS_OK : fail_overflow(error);
}
