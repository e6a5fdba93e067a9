#include "base/host.h"

#include <omp.h>
#include <time.h>

enum { WORK_A_THREAD = 16384 };

int host_threads(const Host *host, int64_t work) {
  int64_t worthwhile = work / WORK_A_THREAD;
  if (worthwhile < 2 || omp_in_parallel())
    return 1;
  int threads = omp_get_max_threads();
  if (host->threads > 0 && host->threads < threads)
    threads = host->threads;
  return worthwhile < threads ? (int)worthwhile : threads;
}

void parallel_for(int threads, int64_t count, void (*task)(void *context, int64_t i),
                  void *context) {
  if (threads <= 1 || count <= 1) {
    for (int64_t i = 0; i < count; i++)
      task(context, i);
    return;
  }
#pragma omp parallel for schedule(static) num_threads(threads)
  for (int64_t i = 0; i < count; i++)
    task(context, i);
}

double clock_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
