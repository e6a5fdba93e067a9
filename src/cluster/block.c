#include "cluster/block.h"

#include <math.h>
#include <string.h>

#include "solve/outward.h"

/* A way to a goal may pass through every block, and wind in and out of some. */
enum { SEARCHES_A_RANK = 2, EXTRA_SEARCHES = 24 };

/* The search has settled once no ghost moves by more than this part of the values' range. */
static const double SETTLED = 1e-3;

void block_open(Block *block, const Problem *share) {
  const Transitions *from = share->transitions;
  Transitions *t = &block->transitions;
  *t = *from;
  t->states += from->ghosts;
  t->pairs += from->ghosts;
  t->terminals += from->ghosts;
  t->ghosts = 0;
  t->rows.count++;
  t->first_pair = pool_array(&block->pool, t->states + 1LL, sizeof(int64_t));
  t->rows.first = pool_array(&block->pool, t->rows.count + 1, sizeof(int64_t));
  t->row_of = pool_array(&block->pool, t->pairs, sizeof(int32_t));
  block->reward = pool_zeros(&block->pool, t->pairs, sizeof(double));
  block->problem = (Problem){t, block->reward, share->discount};
  if (block->pool.failed)
    return;
  memcpy(t->rows.first, from->rows.first, (size_t)t->rows.count * sizeof(int64_t));
  t->rows.first[t->rows.count] = from->rows.first[from->rows.count];
  for (int64_t s = 0; s <= t->states; s++)
    t->first_pair[s] = s < from->states ? from->first_pair[s] : from->pairs + (s - from->states);
  for (int64_t pair = 0; pair < t->pairs; pair++)
    t->row_of[pair] = (int32_t)(pair < from->pairs ? pair_row(from, pair) : from->rows.count);
}

void block_close(Block *block) {
  pool_release(&block->pool);
  *block = (Block){0};
}

typedef struct {
  const Halo *halo;
  Block block;
  const double *values, *backup;
  double *guess; /* the own states and the ghosts */
  double *known; /* the ghosts' values in the block; -∞ until there is news of them */
} Search;

/* A search starts from the best state only where none is terminal, and then only on the rank that
 * has the best of all. */
static void choose_summit(Search *search, const Transitions *share) {
  const Halo *halo = search->halo;
  double own = best_kernel()->span(search->values, NULL, halo->states).high;
  bool is_highest = halo_greatest(halo, own) == own;
  bool has_ends = halo_any(halo, share->terminals > 0);
  search->block.transitions.terminals = has_ends || !is_highest;
}

static bool search_block(Search *search) {
  const Halo *halo = search->halo;
  for (int32_t s = 0; s < halo->states + halo->ghosts; s++)
    search->guess[s] = s < halo->states ? search->values[s] : -INFINITY;
  return guess_outward(&search->block.problem, search->guess, search->backup);
}

/* Gives whether any rank has learnt something. */
static bool pass_news(Search *search) {
  const Halo *halo = search->halo;
  const double *news = halo_complete(halo, search->guess, search->guess) + halo->states;
  Span range = halo_join(halo, best_kernel()->span(search->guess, NULL, halo->states));
  double moved = 0;
  for (int32_t i = 0; i < halo->ghosts; i++) {
    moved = larger(moved, fabs(news[i] - search->known[i]));
    search->known[i] = news[i];
  }
  return halo_any(halo, moved > SETTLED * (range.high - range.low));
}

static bool search_in_rounds(Search *search, const Problem *share) {
  const Halo *halo = search->halo;
  memcpy(search->block.reward, share->reward, (size_t)share->transitions->pairs * sizeof(double));
  search->known = search->block.reward + share->transitions->pairs;
  for (int32_t i = 0; i < halo->ghosts; i++)
    search->known[i] = -INFINITY;
  choose_summit(search, share->transitions);
  int left = SEARCHES_A_RANK * halo->ranks + EXTRA_SEARCHES;
  do {
    if (halo_any(halo, !search_block(search)))
      return false;
  } while (pass_news(search) && --left > 0);
  return true;
}

bool guess_across(const Halo *halo, const Problem *share, double *values, const double *backup) {
  Search search = {.halo = halo, .values = values, .backup = backup};
  block_open(&search.block, share);
  search.guess = pool_array(&search.block.pool, column_count(share->transitions), sizeof(double));
  bool is_able = !search.block.pool.failed && can_guess_outward(&search.block.problem);
  bool found = !halo_any(halo, !is_able) && search_in_rounds(&search, share);
  if (found)
    memcpy(values, search.guess, (size_t)halo->states * sizeof *values);
  block_close(&search.block);
  return found;
}
