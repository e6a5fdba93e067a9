#include "simulate/simulate.h"

#include "simulate/jump.h"
#include "simulate/model_limits.h"

/* Episodes are dealt into this many lanes whatever the threads, and their tallies merged in order.
 * Between two polls of the host each lane takes about BUDGET steps. */
enum { LANES = 256, BUDGET = 4096 };

typedef struct {
  Episode episode;
  int64_t end; /* the number after its last episode's */
  Progress progress;
  Tally tally;
} Lane;

typedef struct {
  Sampler sampler;
  Limits limits;
  Lane *lanes;
  int64_t count;
  int threads;
  bool stopped;
} Run;

static void advance_lane(void *context, int64_t i) {
  const Run *run = context;
  Lane lane = run->lanes[i]; /* a copy, as neighbours share cache lines */
  bool continuous = run->sampler.simulation->models[0]->continuous;
  for (int64_t budget = BUDGET; budget > 0 && lane.progress == EPISODE_RUNNING;) {
    Episode *episode = &lane.episode;
    lane.progress = (continuous ? episode_jump : episode_advance)(&run->sampler, episode, &budget);
    if (lane.progress != EPISODE_ENDED && lane.progress != EPISODE_TRUNCATED)
      break;
    tally_add(&lane.tally, &run->limits, episode->total, lane.progress == EPISODE_TRUNCATED,
              episode->weight);
    if (run->sampler.simulation->returns)
      run->sampler.simulation->returns[episode->number] = episode->total;
    if (episode->number + 1 < lane.end) {
      lane.episode = episode_begin(&run->sampler, episode->number + 1);
      lane.progress = EPISODE_RUNNING;
    }
  }
  run->lanes[i] = lane;
}

/* Advances the lanes side by side until all are done, or sets `stopped`. */
static void finish_lanes(Run *run) {
  for (bool running = true; running && !run->stopped;) {
    parallel_for(run->threads, run->count, advance_lane, run);
    running = false;
    for (int64_t i = 0; i < run->count; i++) {
      running |= run->lanes[i].progress == EPISODE_RUNNING;
      run->stopped |= run->lanes[i].progress == EPISODE_ABANDONED;
    }
    run->stopped = run->stopped || host_interrupted(&run->sampler.simulation->host);
  }
}

static Status run_lanes(Run run, double steps, Error *error) {
  const Simulation *simulation = run.sampler.simulation;
  if (simulation->agent.choose || simulation->agent.observe) {
    const Lane *end = run.lanes + run.count;
    for (run.count = run.threads = 1; run.lanes < end && !run.stopped; run.lanes++)
      finish_lanes(&run);
  } else {
    run.threads = host_threads(&simulation->host, (int64_t)fmin(steps, 1e12));
    finish_lanes(&run);
  }
  return run.stopped ? fail_interrupted(error) : STATUS_OK;
}

static void deal_episodes(Run *run, int64_t episodes) {
  int64_t next = 0, lanes = run->count;
  for (int64_t i = 0; i < lanes; i++) {
    int64_t end = next + episodes / lanes + (i < episodes % lanes);
    run->lanes[i] = (Lane){.episode = episode_begin(&run->sampler, next), .end = end};
    next = end;
  }
}

static Status simulate_in(Pool *pool, const Simulation *simulation, int64_t episodes,
                          double confidence, Estimate *estimate, Error *error) {
  double steps = (double)episodes * (double)simulation->steps;
  int64_t lanes = episodes < LANES ? episodes : LANES;
  Run run = {.sampler = sampler_of(simulation, steps, pool), .count = lanes};
  run.lanes = pool_array(pool, lanes, sizeof *run.lanes);
  if (pool->failed)
    return fail_no_memory(error);
  if (simulation->models[0]->continuous)
    run.limits = jump_limits(simulation);
  else
    TRY(simulation_limits(simulation, &run.limits, error));
  deal_episodes(&run, episodes);
  TRY(run_lanes(run, steps, error));
  Tally tally = {0};
  for (int64_t i = 0; i < lanes; i++)
    tally_merge(&tally, &run.lanes[i].tally);
  return estimate_from(&tally, &run.limits, confidence, estimate, error);
}

Status simulate(const Simulation *simulation, int64_t episodes, double confidence,
                Estimate *estimate, Error *error) {
  Pool pool = {0};
  Status status = simulate_in(&pool, simulation, episodes, confidence, estimate, error);
  pool_release(&pool);
  return status;
}

static Status episode_in(Pool *pool, const Simulation *simulation, int64_t number, double *total,
                         bool *truncated, Error *error) {
  Lane lane = {.end = number + 1};
  Run run = {.sampler = sampler_of(simulation, 0, pool), .lanes = &lane, .count = 1};
  if (pool->failed)
    return fail_no_memory(error);
  lane.episode = episode_begin(&run.sampler, number);
  TRY(run_lanes(run, 0, error));
  *total = lane.episode.total;
  *truncated = lane.progress == EPISODE_TRUNCATED;
  return isfinite(*total) ? STATUS_OK : fail(error, "the return overflows: scale the rewards down");
}

Status simulate_episode(const Simulation *simulation, int64_t episode, double *total,
                        bool *truncated, Error *error) {
  Pool pool = {0};
  Status status = episode_in(&pool, simulation, episode, total, truncated, error);
  pool_release(&pool);
  return status;
}
