#include "base/host.h"

#include <time.h>

#include "base/allowance.h"

enum { WORK_A_THREAD = 16384 / EAGERNESS, POLL_NANOSECONDS = 20000000 };

int host_threads(const Host *host, int64_t work) {
  int64_t worthwhile = work / WORK_A_THREAD;
  if (worthwhile < 2 || host->threads == 1)
    return 1;
  int threads = allowed_threads();
  threads = threads < MOST_THREADS ? threads : MOST_THREADS;
  if (host->threads > 0 && host->threads < threads)
    threads = host->threads;
  return worthwhile < threads ? (int)worthwhile : threads;
}

bool await_briefly(sem_t *semaphore) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_nsec += POLL_NANOSECONDS;
  until.tv_sec += until.tv_nsec / 1000000000;
  until.tv_nsec %= 1000000000;
  return sem_timedwait(semaphore, &until) == 0;
}

double clock_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
