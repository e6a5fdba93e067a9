/* The processes of a job, and how they meet between one piece of work and the next. */
#pragma once

#include <petscsys.h>

#include "base/error.h"

/* PETSc fails only for want of memory or by a fault of the machine. It has then said why. */
#define INSIST(call)                                                                               \
  do {                                                                                             \
    if ((call) != 0)                                                                               \
      MPI_Abort(MPI_COMM_WORLD, 1);                                                                \
  } while (0)

/* Starts MPI and PETSc, which then last until the process exits. */
Status world_start(Error *error);

int world_rank(void);
int world_size(void);

typedef enum { MEETING_HELD, MEETING_DESERTED, MEETING_TIMED_OUT } Meeting;

/* Waits for all the ranks, for at most `patience` seconds unless that is 0. A rank that exits
 * attends every meeting from then on, so that none waits for it in vain: `deserter` is then the
 * first such. After a time-out the job can only be aborted. */
Meeting world_meet(double patience, int *deserter);

/* The communicator for what follows a meeting that was held. */
MPI_Comm world_channel(void);
