#include "cluster/world.h"

#include <malloc.h>
#include <stdlib.h>
#include <time.h>

#include "base/host.h"

/* A rank that has waited this long naps between looks, which leaves its core to others. */
static const double EAGER_SECONDS = 2e-3;
static const struct timespec NAP = {.tv_nsec = 200000};

/* MPI starts once in a process, so its state is the process's too. */
static MPI_Comm channel;
static int rank, size;

int world_rank(void) {
  return rank;
}

int world_size(void) {
  return size;
}

MPI_Comm world_channel(void) {
  return channel;
}

/* The first rank that is leaving and the first that is not, or else the number of ranks. */
enum { LEAVING, STAYING, ATTITUDES };

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know that a test ends a request */
static bool attend(int attitude, double patience, int first[ATTITUDES]) {
  /* These outlast a meeting that times out. */
  static int found[ATTITUDES];
  static MPI_Request request;
  found[LEAVING] = found[STAYING] = size;
  found[attitude] = rank;
  MPI_Iallreduce(MPI_IN_PLACE, found, ATTITUDES, MPI_INT, MPI_MIN, channel, &request);
  double began = clock_seconds();
  for (int done = 0;
       MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;) {
    double waited = clock_seconds() - began;
    if (patience > 0 && waited > patience)
      return false;
    if (waited > EAGER_SECONDS)
      nanosleep(&NAP, NULL);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  first[LEAVING] = found[LEAVING];
  first[STAYING] = found[STAYING];
  return true;
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

Meeting world_meet(double patience, int *deserter) {
  int first[ATTITUDES];
  if (!attend(STAYING, patience, first))
    return MEETING_TIMED_OUT;
  *deserter = first[LEAVING];
  return *deserter < size ? MEETING_DESERTED : MEETING_HELD;
}

/* The launcher ends a job at its first failure, so no rank exits before all have had their say. */
static void leave(void) {
  int first[ATTITUDES] = {0};
  (void)fflush(NULL);
  while (attend(LEAVING, 0, first) && first[STAYING] < size)
    continue;
  MPI_Comm_free(&channel);
  (void)PetscFinalize();
}

/* Libraries that PETSc loads tell malloc never to give memory back. A growing array then leaves all
 * its earlier copies behind, which triples the size of a share. */
static void let_large_arrays_go(void) {
  enum { MOST_MAPPINGS = 65536, LARGE_BYTES = 4 << 20 };
  mallopt(M_MMAP_MAX, MOST_MAPPINGS);
  mallopt(M_MMAP_THRESHOLD, LARGE_BYTES);
  mallopt(M_TRIM_THRESHOLD, 2 * LARGE_BYTES);
}

Status world_start(Error *error) {
  if (size > 0)
    return STATUS_OK;
  if (PetscOptionsSetValue(NULL, "-no_signal_handler", NULL) || PetscInitializeNoArguments())
    return fail(error, "PETSc could not be started");
  let_large_arrays_go();
  MPI_Comm_dup(PETSC_COMM_WORLD, &channel);
  MPI_Comm_rank(channel, &rank);
  MPI_Comm_size(channel, &size);
  return atexit(leave) == 0 ? STATUS_OK : fail_no_memory(error);
}
