/* The one loop that walks through a model. It can pause, so that its caller can poll the host. */
#pragma once

#include "base/memory.h"
#include "simulate/simulate.h"

/* A simulation with the tables that make its draws quick. They change no draw. */
typedef struct {
  const Simulation *simulation;
  double *start_sums;
  double *row_sums, *outcome_sums; /* beside the rows' probabilities; NULL where they do not pay */
} Sampler;

/* Takes the tables from `pool`; test its `failed`. `steps` is about how many will be drawn. */
Sampler sampler_of(const Simulation *simulation, double steps, Pool *pool);

typedef enum {
  EPISODE_RUNNING,
  EPISODE_ENDED, /* in a terminal state or at the horizon */
  EPISODE_TRUNCATED,
  EPISODE_ABANDONED, /* by the agent */
} Progress;

typedef struct {
  int64_t number, steps;
  const Policy *policies; /* the simulation's, or its `tails` */
  int32_t state;
  double total;  /* the discounted return so far */
  double weight; /* the discount that has built up */
  double time;   /* in continuous time */
} Episode;

Episode episode_begin(const Sampler *sampler, int64_t number);

/* Sets the position of a move, and gives false if the agent stopped instead. */
bool episode_draw_action(const Simulation *simulation, const Episode *episode, Move *move,
                         double uniform, int64_t *budget);

/* Takes steps until the episode is over or `budget`, which it counts down, is spent. */
Progress episode_advance(const Sampler *sampler, Episode *episode, int64_t *budget);

static inline double terminal_pay(const Model *model, int32_t state) {
  return model->reward->expected[model->transitions->first_pair[state]];
}
