#include "linear/linear.h"

#include <math.h>

#include "linear/direct.h"
#include "linear/piecewise.h"

enum {
  TINY_STATES = 24, /* elimination costs no more than a few sweeps */
  SWEEPS_TO_COMPACT = 4,
  SWEEPS_TO_JUDGE = 4,
};

struct Linear {
  Chain chain;
  bool has_terminals;
  bool sweeps_are_slow;
  Components components;
  Pool pool;
};

Linear *linear_open(const Problem *problem, const Host *host) {
  Linear *linear = memory_zeros(1, sizeof *linear);
  if (linear && chain_open(&linear->chain, problem, host)) {
    linear->has_terminals = problem->transitions->terminals > 0;
    linear->sweeps_are_slow = problem->transitions->states <= TINY_STATES;
    return linear;
  }
  linear_close(linear);
  return NULL;
}

void linear_close(Linear *linear) {
  if (!linear)
    return;
  chain_close(&linear->chain);
  pool_release(&linear->pool);
  memory_free(linear);
}

static void sweep_times(Chain *chain, double *values, const LinearTask *task) {
  if (task->sweeps >= SWEEPS_TO_COMPACT)
    chain_compact(chain);
  double *from = values;
  double *to = task->scratch;
  for (int64_t k = 0; k < task->sweeps && !host_interrupted(chain->host); k++) {
    chain_sweep(chain, from, to, false);
    swap_vectors(&from, &to);
  }
  if (from != values)
    vector_add(chain->host, values, from, NULL, 0, chain->states);
}

/* Solving for the correction makes a second solve of one policy a step of iterative refinement. */
static Status solve_directly(const Chain *chain, double *values, double *change, Error *error) {
  chain_sweep(chain, values, change, false);
  for (int32_t s = 0; s < chain->states; s++)
    change[s] -= values[s];
  TRY(direct_solve(chain, change, error));
  vector_add(chain->host, values, values, change, 0, chain->states);
  return STATUS_OK;
}

static double rounding_of(const Chain *chain, const double *values) {
  return 4 * UNIT_ROUNDOFF * span_size(vector_span(chain->host, values, NULL, chain->states));
}

/* Sweeps until the residual is narrow enough, or it is plain that this would take too long. */
static bool sweep_while_quick(Linear *linear, double *values, LinearTask *task, Span *residual) {
  Chain *chain = &linear->chain;
  double *from = values;
  double *to = task->scratch;
  double widths[SWEEPS_TO_JUDGE];
  double target = larger(task->width, rounding_of(chain, values));
  bool reached = false;
  int k = 0;
  for (;; k++) {
    if (k == 0)
      chain_compact(chain);
    *residual = chain_sweep(chain, from, to, true);
    swap_vectors(&from, &to);
    double width = residual->high - residual->low;
    double rate =
        k >= SWEEPS_TO_JUDGE ? pow(width / widths[k % SWEEPS_TO_JUDGE], 1.0 / SWEEPS_TO_JUDGE) : 0;
    double last = k > 0 ? width / widths[(k - 1) % SWEEPS_TO_JUDGE] : 1;
    widths[k % SWEEPS_TO_JUDGE] = width;
    reached = width * smaller(last, 1) <= target;
    if (reached || !(rate < 0.9) || host_interrupted(chain->host))
      break;
  }
  if (from != values)
    vector_add(chain->host, values, from, NULL, 0, chain->states);
  return reached;
}

static void centre(const Chain *chain, double *values) {
  Span span = vector_span(chain->host, values, NULL, chain->states);
  if (!span_holds_zero(span))
    vector_add(chain->host, values, values, NULL, -(span.low / 2 + span.high / 2), chain->states);
}

static bool solve_slow(Linear *linear, double *values, const LinearTask *task, double gain) {
  Chain *chain = &linear->chain;
  if (!linear->components.order)
    linear->components = components_room(&linear->pool, chain->states);
  double target = larger(task->width / 2, rounding_of(chain, values));
  return !linear->pool.failed && solve_piecewise(chain, &linear->components, gain, target, values);
}

static Status solve_automatically(Linear *linear, double *values, LinearTask *task, Error *error) {
  Chain *chain = &linear->chain;
  bool floats = task->up_to_constant && !linear->has_terminals;
  Span residual = {0, 0};
  if (!linear->sweeps_are_slow)
    linear->sweeps_are_slow = !sweep_while_quick(linear, values, task, &residual);
  else if (floats)
    residual = chain_sweep(chain, values, task->scratch, true);
  double gain = span_holds_zero(residual) ? 0 : residual.low / 2 + residual.high / 2;
  task->was_slow = linear->sweeps_are_slow;
  if (linear->sweeps_are_slow && !solve_slow(linear, values, task, floats ? gain : 0))
    return fail_no_memory(error);
  if (floats)
    centre(chain, values);
  else if (!linear->sweeps_are_slow && !linear->has_terminals)
    vector_add(chain->host, values, values, NULL, gain * chain->map.scale / (1 - chain->map.scale),
               chain->states);
  return STATUS_OK;
}

Status linear_solve(Linear *linear, const int32_t *choice, double *values, LinearTask *task,
                    Error *error) {
  chain_set_policy(&linear->chain, choice);
  if (task->method == LINEAR_DIRECT)
    return solve_directly(&linear->chain, values, task->scratch, error);
  if (task->method == LINEAR_AUTO)
    return solve_automatically(linear, values, task, error);
  sweep_times(&linear->chain, values, task);
  return STATUS_OK;
}
