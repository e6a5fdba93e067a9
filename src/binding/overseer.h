/* Stops workers that are busy in Lua code, which polls no host.
 *
 * A standing hook would halve Lua's speed, and only a state's own thread may set one while it runs.
 * So a thread polls on the workers' behalf, and signals those that should stop. */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "binding/binding.h"

typedef struct {
  lua_State *L;
  Host host; /* polled from the overseer's thread too */
  _Atomic pthread_t thread;
  atomic_bool at_work; /* on that thread */
} Charge;

typedef struct {
  Charge *charges[MOST_THREADS];
  int count;
  bool has_thread;
  pthread_t thread;
  sem_t dismissed;
} Overseer;

/* Takes an overseer with its charges filled in. Neither may move until it is dismissed. */
void overseer_start(Overseer *overseer);
void overseer_dismiss(Overseer *overseer);

/* lua_pcall with no results on the charge's state. It raises an error once the host says stop. */
int call_overseen(Charge *charge, int arguments);
