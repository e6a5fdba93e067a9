/* A directed graph that is a view of sparse rows. */
#pragma once

#include "model/transitions.h"

/* The edges from node i are the successors in row row_of[i], or in row i where that is NULL. */
typedef struct {
  int32_t nodes;
  const Rows *rows;
  const int32_t *row_of;
} Graph;

/* The chain has one pair a state. */
static inline Graph graph_of_chain(const Transitions *chain) {
  return (Graph){chain->states, &chain->rows, chain->row_of};
}

static inline int64_t first_edge(const Graph *graph, int32_t node) {
  return graph->rows->first[graph->row_of ? graph->row_of[node] : node];
}

static inline int64_t end_of_edges(const Graph *graph, int32_t node) {
  return graph->rows->first[(graph->row_of ? graph->row_of[node] : node) + 1];
}
