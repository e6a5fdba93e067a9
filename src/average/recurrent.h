/* What is known of one recurrent class. Each problem here is irreducible under its policy. */
#pragma once

#include "average/gain.h"
#include "graph/graph.h"

/* The gain of a process that moves as the class does and pays so much in each state. */
Status gain_of_payments(const Restricted *chain, const double *by_state, const GainTask *task,
                        const Host *host, Gain *gain, Error *error);

/* A proved limit on the expected steps to one state from any other. It may be infinite. */
Status bound_hitting_time(const Restricted *chain, int32_t state, const Host *host, double *steps,
                          Error *error);

/* The chain has one pair a state. The errors sum to at most STATIONARY_ERROR, or unless `anchor` is
 * -1, to that part of this state's probability. */
#define STATIONARY_ERROR 1e-7
Status stationary_distribution(const Transitions *chain, int32_t anchor, const Host *host,
                               double *distribution, Error *error);

int32_t likeliest_state(const double *distribution, int32_t states);

static inline Graph graph_of_chain(const Transitions *chain) {
  return (Graph){chain->states, &chain->rows, chain->row_of};
}
