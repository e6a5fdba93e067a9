#include "cluster/evaluator.h"

#include <math.h>

/* What one Krylov solve is taken to cost, in sweeps. */
enum { KRYLOV_COST = 400, MOST_CORRECTIONS = 4 };

/* One Krylov solve is asked to leave no less than this part of its residual. */
static const double UTMOST = 1e-10;

void evaluator_reset(Evaluator *self) {
  krylov_close(&self->krylov);
  anderson_release(&self->sweeper.anderson);
  chain_close(&self->chain);
  *self = (Evaluator){.backend = self->backend, .halo = self->halo, .host = self->host};
}

static bool open_chain(Evaluator *self, const Problem *problem) {
  Chain *chain = &self->chain;
  chain_open(chain, problem, self->host);
  chain->peers = &self->halo->peers;
  self->values = pool_array(&chain->pool, column_count(problem->transitions), sizeof(double));
  self->spare = pool_array(&chain->pool, column_count(problem->transitions), sizeof(double));
  self->slow_width = INFINITY;
  self->sweeper.anderson = (Anderson){.host = self->host,
                                      .peers = chain->peers,
                                      .states = chain->states,
                                      .ignores_constants = !self->backend->has_terminals};
  return !halo_any(self->halo, chain->pool.failed);
}

static bool stops(const Evaluator *self) {
  return self->backend->operations->poll(self->backend);
}

static Span span_of(const Evaluator *self, const double *values) {
  return halo_join(self->halo, vector_span(self->host, values, NULL, self->chain.states));
}

static double attainable(const Evaluator *self, const double *values, double width) {
  return larger(width, least_residual(span_size(span_of(self, values)), self->backend->width));
}

static void sweep_times(const Evaluator *self, Sweeps *sweeps, int64_t count) {
  enum { SWEEPS_A_POLL = 16 };
  for (int64_t k = 1; k <= count && !(k % SWEEPS_A_POLL == 0 && stops(self)); k++) {
    chain_sweep(&self->chain, sweeps->values, sweeps->spare, false);
    swap_vectors(&sweeps->values, &sweeps->spare);
  }
}

static bool sweeps_have_lost(const Evaluator *self, const Sweeps *sweeps, const LinearTask *task) {
  double width = task->final_width > 0 ? task->final_width : sweeps->target;
  double needed = sweeps_needed(&self->sweeper, sweeps, width);
  return !sweeps->reached &&
         sweeps_give_way(&self->sweeper, needed, KRYLOV_COST * (1.0 + task->policies_ahead));
}

/* False if memory ran out. */
static bool sweep_or_give_way(Evaluator *self, const LinearTask *task, Sweeps *sweeps) {
  anderson_break(&self->sweeper.anderson);
  do {
    if (sweeps->count == 0 || task->final_width == 0)
      sweeps->target = attainable(self, sweeps->values, task->width);
    if (!sweep_burst(&self->sweeper, &self->chain, sweeps))
      return false;
    self->sweeps_are_slow = sweeps_have_lost(self, sweeps, task);
  } while (!sweeps->reached && !self->sweeps_are_slow &&
           (task->sweeps == 0 || sweeps->count < task->sweeps) && !stops(self));
  return !self->sweeps_are_slow || krylov_open(&self->krylov, &self->chain, self->halo);
}

/* GMRES can stagnate, and then sweeps, which always contract, take a turn. */
static void correct(Evaluator *self, Sweeps *sweeps, double width, double gain) {
  int32_t states = self->chain.states;
  double before = INFINITY;
  for (int k = 0; k < MOST_CORRECTIONS && !stops(self); k++) {
    Span change = chain_sweep(&self->chain, sweeps->values, sweeps->spare, true);
    double size = span_size((Span){change.low - gain, change.high - gain});
    double target = attainable(self, sweeps->values, width) / 2;
    if (!(size > target && size < before / 2))
      break;
    before = size;
    best_kernel()->add_multiple(sweeps->spare, -1, sweeps->values, states);
    vector_add(self->host, sweeps->spare, sweeps->spare, NULL, -gain, states);
    bool reached = krylov_correct(&self->krylov, sweeps->spare, larger(UTMOST, target / size / 2));
    vector_add(self->host, sweeps->values, sweeps->values, sweeps->spare, 0, states);
    if (!reached)
      sweep_times(self, sweeps, KRYLOV_COST);
  }
  krylov_forget_policy(&self->krylov);
}

/* Gives the constant to add to the values: the gain that sweeps leave out, or else what centres
 * them if the task lets them float. */
static double finish(Evaluator *self, const LinearTask *task, Sweeps *sweeps) {
  bool has_terminals = self->backend->has_terminals;
  bool floats = task->up_to_constant && !has_terminals;
  double gain = has_terminals ? 0 : middle_unless_zero(sweeps->residual);
  double discount = self->backend->discount;
  if (self->sweeps_are_slow) {
    anderson_release(&self->sweeper.anderson);
    self->slow_width = next_slow_width(task, self->slow_width);
    correct(self, sweeps, self->slow_width, floats ? gain : 0);
  }
  if (floats)
    return -middle_unless_zero(span_of(self, sweeps->values));
  return self->sweeps_are_slow ? 0 : gain * discount / (1 - discount);
}

Status evaluator_solve(Evaluator *self, const Problem *problem, const int32_t *choice,
                       double *values, const LinearTask *task, Error *error) {
  if (!self->values && !open_chain(self, problem))
    return fail_no_memory(error);
  Sweeps sweeps = {
      .values = self->values, .spare = self->spare, .residual = {task->gain, task->gain}};
  double constant = 0;
  chain_set_policy(&self->chain, choice, true);
  vector_add(self->host, sweeps.values, values, NULL, 0, self->chain.states);
  if (task->method == LINEAR_SWEEPS)
    sweep_times(self, &sweeps, task->sweeps);
  else if (self->sweeps_are_slow || sweep_or_give_way(self, task, &sweeps))
    constant = finish(self, task, &sweeps);
  else
    return fail_no_memory(error);
  vector_add(self->host, values, sweeps.values, NULL, constant, self->chain.states);
  return STATUS_OK;
}
