/* A walk through the states of a plan, which asks its callbacks and streams the answers to a
 * builder. */
#pragma once

#include "binding/build.h"

typedef struct {
  lua_State *L;
  Build *build;
  Host host;
  const Labels *terminal; /* where the plan lists them */
  bool has_rows, asks_actions, asks_terminal, declared_actions;
  int64_t polled_bytes;
  Error error;
} Walk;

static inline void walk_need(const Walk *walk, bool has_memory) {
  if (!has_memory)
    raise_error(walk->L, "not enough memory");
}

static inline void walk_check(const Walk *walk, int slot, Status status) {
  if (status == STATUS_OK)
    return;
  if (status == STATUS_NO_MEMORY && walk->build->exploring)
    stop_exploring(walk->L, walk->build, "there is not enough memory");
  check_callback(walk->L, slot, status, &walk->error);
}

/* Adds the states from `first` up to `end`, or up to the last, which may not be known yet. */
void walk_states(Walk *walk, int32_t first, int64_t end);

/* Counts the actions of the current state, and lists them unless they are all of the model's. */
int32_t walk_actions(Walk *walk, const int32_t **actions);
