#include "solve/solve.h"

#include <math.h>
#include <string.h>

#include "solve/operators.h"
#include "solve/refine.h"
#include "solve/soft.h"
#include "solve/watch.h"

static const Algorithm *algorithm_for(const SolveOptions *options) {
  if (options->sweeps > 0 || options->change > 0)
    return &counted_sweeps;
  switch (options->method) {
  case METHOD_VALUE_ITERATION:
  case METHOD_ITERATIVE:
    return &value_iteration;
  case METHOD_POLICY_ITERATION:
  case METHOD_DIRECT:
    return &policy_iteration;
  case METHOD_MODIFIED_POLICY_ITERATION:
    return &modified_policy_iteration;
  case METHOD_ENUMERATION:
    return &enumeration;
  default:
    return options->temperature > 0 ? &newton : &automatic;
  }
}

/* Every value is 0 exactly where a backup of zeros gives zeros. A goal that scales with the values
 * could then be met only by chance, so it stays as it is. */
static Status unscale_goal_for_zeros(Run *run, Error *error) {
  TRY(run_measure(run, error));
  run->goal.scaled = span_size(run->residual.change) > 0;
  return STATUS_OK;
}

static Status start(Run *run, const Restricted *source, Error *error) {
  const SolveOptions *options = run->options;
  const int32_t *choice = source->policy.choice || source->policy.weight ? NULL : options->choice;
  int32_t states = run->backend->states;
  run->values = memory_zeros(states, sizeof(double));
  run->next = memory_array(states, sizeof(double));
  run->choice = memory_zeros(states, sizeof(int32_t));
  run->greedy = memory_array(states, sizeof(int32_t));
  if (!run->values || !run->next || !run->choice || !run->greedy)
    return fail_no_memory(error);
  bool starts_by_evaluating = run->algorithm == &policy_iteration && options->temperature == 0;
  run->choice_is_given = choice || (starts_by_evaluating && !options->values);
  bool may_leave_zeros = options->values || run->choice_is_given || run->algorithm == &enumeration;
  if (run->goal.scaled && may_leave_zeros)
    TRY(unscale_goal_for_zeros(run, error));
  if (options->values)
    memcpy(run->values, options->values, (size_t)states * sizeof(double));
  for (int32_t s = 0; choice && s < states; s++)
    run->choice[s] = is_terminal(run->transitions, s) ? 0 : choice[s];
  pin_terminal_values(source->problem, run->values);
  return STATUS_OK;
}

/* The solution takes the two arrays that the run has finished with, and it gets new ones only if
 * it has to go on. */
static Status conclude(Run *run, Solution *solution, Error *error) {
  Backend *backend = run->backend;
  Span values = {run->residual.values.low + run->bound.shift,
                 run->residual.values.high + run->bound.shift};
  if (!isfinite(span_size(values)))
    return fail_overflow(error);
  if (run->bound.shift != 0)
    backend->operations->update(backend, run->values, run->values, NULL, run->bound.shift);
  *solution = (Solution){.values = run->values, .choice = run->greedy, .ending = run->ending};
  solution_set_bound(solution, run->bound, values);
  run->values = NULL;
  run->greedy = NULL;
  TRY(keep_weights(backend, run->transitions, solution, error));
  if (run->met || run->options->referee)
    return STATUS_OK;
  if (goal_excess(run->goal, solution, backend) <= 1) {
    solution->ending = ENDING_CONVERGED;
    return STATUS_OK;
  }
  if (!run->stalled)
    return STATUS_OK;
  run->values = memory_array(backend->states, sizeof(double));
  run->greedy = memory_array(backend->states, sizeof(int32_t));
  return run->values && run->greedy ? refine(run, solution, error) : fail_no_memory(error);
}

typedef struct {
  Restricted source;
  const SolveOptions *options;
  Solution *solution;
  Error *error;
  Watch watch;
} Job;

static Status carry_out(Job *job, Run *run) {
  if (run->algorithm == &enumeration)
    TRY(check_enumerable(run->transitions, job->error));
  TRY(open_backend(&job->source, job->options, &job->watch.host, true, &run->backend, job->error));
  TRY(start(run, &job->source, job->error));
  TRY(run_resume(run, job->error));
  TRY(run_to_end(run, job->error));
  TRY(conclude(run, job->solution, job->error));
  pin_terminal_values(job->source.problem, job->solution->values);
  job->solution->iterations = run->iterations;
  return STATUS_OK;
}

static Status run_job(Job *job) {
  Run run = {.options = job->options,
             .transitions = job->source.problem->transitions,
             .algorithm = algorithm_for(job->options),
             .goal = goal_from(job->options),
             .interrupted = &job->watch.interrupted};
  Status status = carry_out(job, &run);
  backend_close(run.backend);
  memory_free(run.values);
  memory_free(run.next);
  memory_free(run.choice);
  memory_free(run.greedy);
  pool_release(&run.pool);
  return status;
}

Status evaluate(const Problem *problem, Policy policy, const SolveOptions *options,
                Solution *solution, Error *error) {
  Job job = {{problem, policy}, options, solution, .error = error};
  watch_start(&job.watch, options, backup_work(problem->transitions));
  return run_job(&job);
}

Status solve(const Problem *problem, const SolveOptions *options, Solution *solution,
             Error *error) {
  return evaluate(problem, (Policy){0}, options, solution, error);
}
