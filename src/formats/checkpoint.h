/* The file that a solve resumes from. docs/long-work.md gives its layout.
 *
 * Nothing in it depends on how the states were shared out: the arrays are in the model's order at
 * known offsets, and the checksum is a sum with a term for each state. So any number of processes
 * can each read or write a range of it. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "model/snapshot.h"

/* Whose checkpoint it is. */
typedef struct {
  int64_t states;
  uint64_t model;    /* its fingerprint */
  uint64_t settings; /* a hash of the options that decide which rounds the solver takes */
} Owner;

/* Takes the arrays from `pool`. Where there is no file yet, or an empty one, it leaves
 * snapshot->vectors 0. Any other file that is not this owner's whole checkpoint is a failure. */
Status checkpoint_read(const char *path, Owner owner, Pool *pool, Snapshot *snapshot, Error *error);

/* Replaces the file in one step. With no snapshot, it only finds out whether it could. */
Status checkpoint_write(const char *path, Owner owner, const Snapshot *snapshot, Error *error);
