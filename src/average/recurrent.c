#include "average/recurrent.h"

#include <math.h>

#include "base/allowance.h"
#include "linear/envelope.h"
#include "linear/stationary.h"

enum {
  FIRST_SWEEPS = 400,      /* before elimination is considered */
  CHEAP_ELIMINATION = 200, /* in sweeps */
  SMALL_WORK = 10000000,
  BYTES_AN_ENTRY = 18,
  MOST_SWEEPS = 10000000,
};

Status gain_of_payments(const Restricted *chain, const double *by_state, const GainTask *task,
                        const Host *host, Gain *gain, Error *error) {
  const Transitions *t = chain->problem->transitions;
  double *reward = memory_array(t->pairs, sizeof *reward);
  if (!reward)
    return fail_no_memory(error);
  for (int32_t s = 0; s < t->states; s++)
    for (int64_t pair = t->first_pair[s]; pair < t->first_pair[s + 1]; pair++)
      reward[pair] = by_state[s];
  Restricted paying = {&(Problem){t, reward, 1}, chain->policy};
  Status status = find_gain(&paying, &(SolveOptions){.host = *host}, task, gain, error);
  memory_free(reward);
  return status == STATUS_OK && gain->ending != ENDING_CONVERGED ? fail_interrupted(error) : status;
}

/* Where only that state pays, the relative values rise by at least the gain's lower limit with each
 * step from any other. So their span, over that limit, is as many steps as can be expected. */
Status bound_hitting_time(const Restricted *chain, int32_t state, const Host *host, double *steps,
                          Error *error) {
  int32_t states = chain->problem->transitions->states;
  Pool pool = {0};
  double *paid = pool_zeros(&pool, states, sizeof(double));
  GainTask task = {{.relative = 0.1}, .relative = pool_array(&pool, states, sizeof(double))};
  Gain gain = {0};
  Status status = pool.failed ? fail_no_memory(error) : STATUS_OK;
  if (status == STATUS_OK) {
    paid[state] = 1;
    status = gain_of_payments(chain, paid, &task, host, &gain, error);
  }
  if (status == STATUS_OK) {
    Span span = vector_span(host, task.relative, NULL, states);
    double rise = span.high - span.low + 4 * UNIT_ROUNDOFF * span_size(span);
    *steps = gain.limits.low > 0 ? 1.001 * rise / gain.limits.low : INFINITY;
  }
  pool_release(&pool);
  return status;
}

int32_t likeliest_state(const double *distribution, int32_t states) {
  int32_t likeliest = 0;
  for (int32_t s = 1; s < states; s++)
    likeliest = distribution[s] > distribution[likeliest] ? s : likeliest;
  return likeliest;
}

/* Sweeps leave out self-loops, so that states which are slow to leave cost no more of them. */
typedef struct {
  const Transitions *chain;
  Graph graph;
  const Host *host;
  int32_t anchor;
  double *x;
  double *away;        /* the chance of leaving each state */
  long double *inflow; /* from other states */
  double imbalance;    /* no less than the sum of the sizes of xP - x */
  bool proved;
} Balance;

static void measure_flows(Balance *b) {
  const Graph *graph = &b->graph;
  for (int32_t s = 0; s < graph->nodes; s++)
    b->inflow[s] = 0;
  for (int32_t s = 0; s < graph->nodes; s++)
    for (int64_t k = first_edge(graph, s); k < end_of_edges(graph, s); k++)
      if (graph->rows->successor[k] != s)
        b->inflow[graph->rows->successor[k]] += (long double)b->x[s] * graph->rows->probability[k];
}

/* Gives the part of all flow that is out of balance. A state keeps a little of its probability, so
 * that a period cannot keep the sweeps from settling. */
static double sweep(Balance *b, bool moves) {
  long double imbalance = 0;
  long double flow = 0;
  long double total = 0;
  measure_flows(b);
  for (int32_t s = 0; s < b->graph.nodes; s++) {
    long double excess = b->inflow[s] - (long double)b->x[s] * b->away[s];
    imbalance += fabsl(excess);
    flow += b->inflow[s];
    total += b->x[s] += moves ? (double)(0.875 * excess / b->away[s]) : 0;
  }
  for (int32_t s = 0; moves && s < b->graph.nodes; s++)
    b->x[s] = (double)(b->x[s] / total);
  double roundings = 4.0 * b->chain->widest + 8 + b->graph.nodes * 0x1p-11;
  b->imbalance = (double)(imbalance + roundings * UNIT_ROUNDOFF * flow);
  return (double)(imbalance / flow);
}

/* The error of x is its imbalance times the chain's deviation matrix, whose rows differ by at most
 * twice the longest expected time to any one state. */
static Status prove(Balance *b, Error *error) {
  int32_t state = b->anchor >= 0 ? b->anchor : likeliest_state(b->x, b->graph.nodes);
  Restricted chain = {.problem = &(Problem){b->chain, NULL, 1}};
  double steps = 0;
  TRY(bound_hitting_time(&chain, state, b->host, &steps, error));
  sweep(b, false);
  b->proved = 2.1 * steps * b->imbalance <= STATIONARY_ERROR * (b->anchor >= 0 ? b->x[state] : 1);
  return STATUS_OK;
}

/* Sets *settled if more sweeps would be of no use. */
static Status sweep_times(Balance *b, double sweeps, bool *settled, Error *error) {
  for (int64_t k = 0; (double)k < sweeps && !*settled; k++) {
    if (host_interrupted(b->host))
      return fail_interrupted(error);
    *settled = !(sweep(b, true) > 16 * UNIT_ROUNDOFF);
    if (*settled)
      return prove(b, error);
  }
  return STATUS_OK;
}

static bool start(Balance *b, Pool *pool) {
  const Graph *graph = &b->graph;
  b->away = pool_zeros(pool, graph->nodes, sizeof(double));
  b->inflow = pool_array(pool, graph->nodes, sizeof(long double));
  for (int32_t s = 0; !pool->failed && s < graph->nodes; s++) {
    b->x[s] = 1.0 / graph->nodes;
    for (int64_t k = first_edge(graph, s); k < end_of_edges(graph, s); k++)
      b->away[s] += graph->rows->successor[k] == s ? 0 : graph->rows->probability[k];
  }
  return !pool->failed;
}

/* Sweeps go on until they have cost as much as elimination would. */
static Status balance(Balance *b, Pool *pool, Error *error) {
  double work = (double)(b->chain->pair_entries + b->graph.nodes);
  bool settled = envelope_is_cheap(&b->graph, false, CHEAP_ELIMINATION * work + SMALL_WORK);
  if (!settled && !start(b, pool))
    return fail_no_memory(error);
  TRY(sweep_times(b, FIRST_SWEEPS, &settled, error));
  if (b->proved)
    return STATUS_OK;
  EliminationPlan plan = plan_elimination(&b->graph, pool);
  if (pool->failed)
    return fail_no_memory(error);
  double bytes = BYTES_AN_ENTRY * plan.entries;
  bool fits = bytes < SMALL_WORK || bytes < (double)memory_available();
  TRY(sweep_times(b, fits ? plan.multiplications / (8 * work) : MOST_SWEEPS, &settled, error));
  if (b->proved)
    return STATUS_OK;
  if (!fits)
    return fail(error,
                "this chain mixes too slowly for sweeps, and elimination would need about "
                "%.1f GB, more than is free",
                bytes / 1e9);
  return eliminate_for_stationary(&b->graph, &plan, b->host, b->x, error);
}

Status stationary_distribution(const Transitions *chain, int32_t anchor, const Host *host,
                               double *distribution, Error *error) {
  Pool pool = {0};
  Balance b = {chain, graph_of_chain(chain), host, anchor, .x = distribution};
  Status status = balance(&b, &pool, error);
  pool_release(&pool);
  return status;
}
