/* Makes one host of the caller's and of a time limit, and remembers which of them said stop. */
#pragma once

#include "solve/problem.h"

typedef struct {
  Host host; /* the one to poll; it points back at the watch, which must not move */
  const Host *caller;
  double deadline; /* 0 for none */
  bool interrupted;
} Watch;

static inline bool watch_says_stop(void *context) {
  Watch *watch = context;
  watch->interrupted = watch->interrupted || host_interrupted(watch->caller);
  return watch->interrupted || (watch->deadline > 0 && clock_seconds() >= watch->deadline);
}

static inline void watch_start(Watch *watch, const SolveOptions *options) {
  *watch = (Watch){.host = options->host, .caller = &options->host};
  watch->host.interrupted = watch_says_stop;
  watch->host.context = watch;
  if (options->time_limit > 0)
    watch->deadline = clock_seconds() + options->time_limit;
}
