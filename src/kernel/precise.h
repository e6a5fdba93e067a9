/* Backups in two doubles a number, about 32 digits, for where the rounding of one is too much.
 * Each row is divided by its exact sum. Slow beside the plain kernels. */
#pragma once

#include "kernel/vector.h"

/* A problem, or where `policy` is set, the one that allows only that policy in each state. */
typedef struct {
  const Problem *problem;
  Policy policy;
} Restricted;

static inline bool has_policy(const Restricted *source) {
  return source->policy.choice || source->policy.weight;
}

/* Writes r + γ P base - base(s) for each pair, or with a policy for each state: the rewards under
 * which every policy's values are its true values less `base`. Frozen states get zeros; `frozen`
 * may be NULL. Each result is right to two roundings of itself plus the number returned. */
double precise_advantages(const Restricted *source, const Host *host, const double *base,
                          const bool *frozen, double *advantage);

/* The true value of state s is within radius[s] of high[s] + low[s]. */
typedef struct {
  double *high, *low, *radius;
} PreciseValues;

/* Rows as they were before mixing actions or merging states rounded them. */
typedef struct {
  const Transitions *transitions;
  const double *weight; /* pairs, or NULL; each state mixes its pairs by these */
  const int32_t *node;  /* states, or NULL; where each one's value is */
} Unrounded;

/* reward + P v - v[own] for a pair of a state, or with weights for its mix, where v is high + low.
 * Sets how far that may be off. */
double precise_advantage(const Unrounded *rows, int32_t state, int64_t pair, double reward,
                         const PreciseValues *values, int32_t own, double *error);

/* One backup. The radii of `next` also cover what following `choice` for this step earns. */
void precise_backup(const Restricted *source, const Host *host, const PreciseValues *values,
                    const PreciseValues *next, int32_t *choice);

/* Writes by how much each action of a state is worth more than the chosen one. Each is right to 4
 * roundings of itself, given values for the actions that are off by at most the number returned. */
double precise_leads(const Problem *problem, const PreciseValues *values, int32_t state,
                     int32_t chosen, double *lead);

/* Adds to a state's value an amount that is right to within `error`. */
void precise_add(const PreciseValues *values, int32_t state, double amount, double error);
