/* Shares loops out among the threads of one OpenMP region. Each thread starts on its own part of a
 * loop, which keeps its cache warm, and then takes over what the others have not begun. */
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "base/host.h"

/* How long a thread looks for the next loop before it sleeps. */
static const double PATIENCE_SECONDS = 2e-3;

typedef struct {
  alignas(64) atomic_int_fast64_t next;
  int64_t end;
} Part;

typedef struct {
  void (*task)(void *context, int64_t i);
  void *context;
  int lanes;
  Part parts[MOST_THREADS];
} Loop;

typedef struct {
  _Atomic(Loop *) loop; /* NULL between loops */
  atomic_long posts;    /* how many loops there have been, or -1 once the team is dismissed */
  atomic_int visitors;  /* threads that may be reading `loop` */
  atomic_int sleepers;
  atomic_int leader_cpu;
  pthread_mutex_t lock;
  pthread_cond_t posted;
} Team;

static _Thread_local Team *led_team;
static _Thread_local int own_lane;

int parallel_lane(void) {
  return own_lane;
}

static void work_on(Loop *loop, int lane) {
  own_lane = lane;
  for (int k = 0; k < loop->lanes; k++) {
    Part *part = &loop->parts[(lane + k) % loop->lanes];
    for (int64_t i = 0; (i = atomic_fetch_add(&part->next, 1)) < part->end;)
      loop->task(loop->context, i);
  }
}

/* A system that packs threads onto few cores wakes an assistant on its leader's core, and takes
 * many milliseconds to notice. So the leader yields to those it wakes, and they move themselves. */
static void leave_core(int cpu) {
  cpu_set_t allowed;
  if (cpu < 0 || sched_getcpu() != cpu || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(cpu, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}

static void post(Team *team, long posts) {
  team->leader_cpu = sched_getcpu();
  team->posts = posts;
  if (team->sleepers > 0) {
    pthread_mutex_lock(&team->lock);
    pthread_cond_broadcast(&team->posted);
    pthread_mutex_unlock(&team->lock);
    sched_yield();
  }
}

static long await_post(Team *team, long seen) {
  leave_core(team->leader_cpu);
  double deadline = clock_seconds() + PATIENCE_SECONDS;
  while (team->posts == seen && clock_seconds() < deadline)
    sched_yield();
  if (team->posts == seen) {
    pthread_mutex_lock(&team->lock);
    team->sleepers++;
    while (team->posts == seen)
      pthread_cond_wait(&team->posted, &team->lock);
    team->sleepers--;
    pthread_mutex_unlock(&team->lock);
    leave_core(team->leader_cpu);
  }
  return team->posts;
}

static void assist(Team *team, int lane) {
  for (long seen = 0; (seen = await_post(team, seen)) >= 0;) {
    team->visitors++;
    Loop *loop = team->loop;
    if (loop && lane < loop->lanes)
      work_on(loop, lane);
    team->visitors--;
  }
}

void with_team(int threads, void (*body)(void *context), void *context) {
  if (threads <= 1 || omp_in_parallel()) {
    body(context);
    return;
  }
  Team team = {.leader_cpu = sched_getcpu(),
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .posted = PTHREAD_COND_INITIALIZER};
#pragma omp parallel num_threads(threads)
  if (omp_get_thread_num() == 0) {
    sched_yield();
    led_team = &team;
    body(context);
    led_team = NULL;
    post(&team, -1);
  } else {
    assist(&team, omp_get_thread_num());
  }
}

/* While it works the leader leads no team, so a loop inside a task runs on that task's thread. */
static void lead(void *context) {
  Loop *loop = context;
  Team *team = led_team;
  if (!team) {
    work_on(loop, 0);
    return;
  }
  led_team = NULL;
  team->loop = loop;
  post(team, team->posts + 1);
  work_on(loop, 0);
  team->loop = NULL;
  while (team->visitors > 0)
    sched_yield();
  led_team = team;
}

static void share_out(int lanes, int64_t count, void (*task)(void *context, int64_t i),
                      void *context) {
  Loop loop;
  loop.task = task;
  loop.context = context;
  loop.lanes = lanes;
  for (int k = 0; k < lanes; k++) {
    atomic_init(&loop.parts[k].next, count * k / lanes);
    loop.parts[k].end = count * (k + 1) / lanes;
  }
  with_team(lanes, lead, &loop);
}

void parallel_for(int threads, int64_t count, void (*task)(void *context, int64_t i),
                  void *context) {
  int outer_lane = own_lane;
  if (threads > 1 && count > 1) {
    share_out(threads < MOST_THREADS ? threads : MOST_THREADS, count, task, context);
  } else {
    own_lane = 0;
    for (int64_t i = 0; i < count; i++)
      task(context, i);
  }
  own_lane = outer_lane;
}
