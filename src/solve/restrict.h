/* Problems made from another for the length of one solve. They borrow its rows where they can. */
#pragma once

#include "base/memory.h"
#include "model/transitions.h"

/* Start from {0}. */
typedef struct {
  Transitions transitions;
  double *reward;
  int32_t mixed;       /* the most actions that one state mixes */
  double reward_noise; /* the most that mixing rounded a reward by */
  Pool pool;
} Derived;

/* One action a state, which is to follow the policy. False if memory ran out. */
bool derive_chain(const Problem *problem, Policy policy, Derived *chain);

/* The same pairs, but those of frozen states lead nowhere. It sets no rewards. */
bool derive_frozen(const Problem *problem, const bool *frozen, Derived *derived);

/* The same into `t`, a copy of `from` with room of its own for `row_of` and for one more row. */
void freeze_states(const Transitions *from, const bool *frozen, Transitions *t);

void derived_release(Derived *derived);
