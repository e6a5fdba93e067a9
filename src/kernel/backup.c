#include "kernel/backup.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum {
  BATCH_PAIRS = 1024,
  /* Skipping pairs repays its book-keeping only in rows this wide, and in models this large. */
  SKIPPING_WIDTH = 6,
  SKIPPING_ENTRIES = 100000,
};

static bool shares_many_rows(const Transitions *t) {
  return t->row_of && t->pair_entries > 2 * t->rows.first[t->rows.count];
}

int64_t backup_work(const Transitions *t) {
  int64_t stored = t->rows.first[t->rows.count];
  return (shares_many_rows(t) ? stored : t->pair_entries + t->pairs) + t->pairs;
}

double backup_rounding(const Residual *residual, int64_t width) {
  double values = span_size(residual->values);
  double change = span_size(residual->change);
  if (values == 0 && change == 0)
    return 0;
  double count = (double)width;
  return 1.001 * UNIT_ROUNDOFF * (4 * count + 12) * values + 8 * UNIT_ROUNDOFF * change +
         (count + 4) * DBL_TRUE_MIN;
}

static int64_t most_actions(const Transitions *t) {
  int64_t most = 0;
  for (int32_t s = 0; s < t->states; s++)
    most = pair_count(t, s) > most ? pair_count(t, s) : most;
  return most;
}

bool backup_space_open(BackupSpace *space, const Problem *problem, const Host *host,
                       bool repeated) {
  const Transitions *t = problem->transitions;
  *space = (BackupSpace){.problem = problem, .host = host, .batch = most_actions(t)};
  if (space->batch < BATCH_PAIRS)
    space->batch = t->pairs < BATCH_PAIRS ? t->pairs : BATCH_PAIRS;
  int threads = host_threads(host, backup_work(t));
  space->q = pool_array(&space->pool, threads * space->batch, sizeof(double));
  if (shares_many_rows(t)) {
    space->products = pool_array(&space->pool, t->rows.count, sizeof(double));
  } else if (repeated && t->pairs > t->states && t->pair_entries >= SKIPPING_ENTRIES &&
             t->pair_entries >= SKIPPING_WIDTH * t->pairs) {
    space->picks = pool_array(&space->pool, threads * space->batch, sizeof(int32_t));
    space->gap = pool_array(&space->pool, t->pairs, sizeof(float));
    space->seen = pool_array(&space->pool, t->states, sizeof(double));
  }
  return !space->pool.failed;
}

void backup_space_close(BackupSpace *space) {
  pool_release(&space->pool);
}

typedef struct {
  const BackupSpace *space;
  const Backup *backup;
  const Kernel *kernel;
  Affine pairs;
  Selection selection;
  bool from_zero;
  bool skipping;
  float drift; /* the most by which any gap can have closed */
  atomic_int_fast64_t changed;
  double shortfall[MOST_THREADS];
} Pass;

/* The end of the states from `first` whose pairs fit one batch. */
static int32_t batch_end(const BackupSpace *space, int32_t first, int32_t last) {
  const int64_t *first_pair = space->problem->transitions->first_pair;
  int32_t fits = first + 1;
  last = last - first > space->batch ? first + (int32_t)space->batch : last;
  while (fits < last) {
    int32_t middle = fits + (last - fits + 1) / 2;
    if (first_pair[middle] - first_pair[first] <= space->batch)
      fits = middle;
    else
      last = middle - 1;
  }
  return fits;
}

/* Rounds towards zero with room to spare. Below FLT_MIN nothing is skipped. */
static inline float shrunk(float gap) {
  return gap * (1 - 2 * FLT_EPSILON);
}

/* Evaluates the pairs that could be best, and gives the others -∞. */
static void evaluate_contenders(const Pass *pass, int64_t first, int64_t count, int32_t *picks,
                                double *q) {
  float *gap = pass->space->gap + first;
  float drift = pass->drift;
#pragma omp simd
  for (int64_t k = 0; k < count; k++) {
    gap[k] = shrunk(gap[k] - drift);
    q[k] = -INFINITY;
  }
  int64_t picked = 0;
  for (int32_t k = 0; k < count; k++) {
    picks[picked] = k;
    picked += !(gap[k] > FLT_MIN);
  }
  pass->kernel->apply_picked(&pass->pairs, first, picks, picked, pass->backup->values, q);
}

static void record_gaps(const Pass *pass, int32_t first, int32_t last, const double *q) {
  const int64_t *first_pair = pass->selection.first_pair;
  float *gap = pass->space->gap;
  for (int32_t s = first; s < last; s++) {
    double best = pass->selection.best[s];
#pragma omp simd
    for (int64_t k = first_pair[s]; k < first_pair[s + 1]; k++) {
      double value = q[k - first_pair[first]];
      float fresh = shrunk((float)smaller(best - value, FLT_MAX));
      gap[k] = value == -INFINITY && pass->skipping ? gap[k] : fresh;
    }
  }
}

/* Gives the values of the pairs of some states, as far as they matter. */
static const double *evaluate_pairs(const Pass *pass, int64_t first, int64_t last) {
  const BackupSpace *space = pass->space;
  int64_t room = parallel_lane() * space->batch;
  double *q = space->q + room;
  if (pass->from_zero)
    return pass->pairs.offset + first;
  if (space->products)
    pass->kernel->apply_products(&pass->pairs, first, last, space->products, q);
  else if (pass->skipping)
    evaluate_contenders(pass, first, last - first, space->picks + room, q);
  else
    pass->kernel->apply(&pass->pairs, first, last, pass->backup->values, q);
  return q;
}

static int64_t count_changes(const Backup *backup, int64_t first, int64_t last) {
  const int32_t *previous = backup->previous;
  const int32_t *choice = backup->choice;
  int32_t changed = 0;
#pragma omp simd reduction(+ : changed)
  for (int64_t s = first; s < last; s++)
    changed += previous[s] != choice[s];
  return changed;
}

static Span backup_range(void *context, int64_t first, int64_t last) {
  Pass *pass = context;
  const Backup *backup = pass->backup;
  const int64_t *first_pair = pass->selection.first_pair;
  double shortfall = pass->shortfall[parallel_lane()];
  for (int32_t s = (int32_t)first, end = 0; s < last; s = end) {
    end = batch_end(pass->space, s, (int32_t)last);
    const double *q = evaluate_pairs(pass, first_pair[s], first_pair[end]);
    shortfall = larger(shortfall, pass->kernel->select(&pass->selection, s, end, q));
    if (pass->space->gap)
      record_gaps(pass, s, end, q);
  }
  pass->shortfall[parallel_lane()] = shortfall;
  if (backup->previous)
    pass->changed += count_changes(backup, first, last);
  return pass->kernel->span(backup->next + first, backup->values + first, last - first);
}

/* Two actions of a state draw apart or together by at most γ times the span of the change in the
 * values. The rest covers the rounding of both backups, and the margin within which actions tie. */
static float gap_drift(const BackupSpace *space, const double *values, double size) {
  const Transitions *t = space->problem->transitions;
  Span moved = vector_span(space->host, values, space->seen, t->states);
  double rounding = (16.0 * t->widest + 128) * UNIT_ROUNDOFF * (space->seen_size + size);
  double drift = (space->problem->discount * (moved.high - moved.low) + rounding) * (1 + 0x1p-20);
  return drift < FLT_MAX ? (float)drift + FLT_MIN : INFINITY;
}

static void prepare(Pass *pass, BackupSpace *space, double size) {
  const Transitions *t = space->problem->transitions;
  const double *values = pass->backup->values;
  pass->from_zero = size == 0;
  if (space->products && !pass->from_zero)
    vector_apply(space->host, &(Affine){.rows = &t->rows, .scale = 1}, t->rows.count,
                 t->rows.first[t->rows.count], values, space->products, false);
  pass->skipping = space->has_gaps && !pass->from_zero;
  pass->drift = pass->skipping ? gap_drift(space, values, size) : 0;
}

Residual backup_all(BackupSpace *space, const Backup *backup) {
  const Problem *problem = space->problem;
  const Transitions *t = problem->transitions;
  int threads = host_threads(space->host, backup_work(t));
  Pass pass;
  pass.space = space;
  pass.backup = backup;
  pass.kernel = best_kernel();
  pass.pairs = pair_values(problem);
  pass.selection =
      (Selection){t->first_pair, problem->reward, backup->keep_ties ? backup->previous : NULL,
                  backup->next, backup->choice};
  atomic_init(&pass.changed, 0);
  memset(pass.shortfall, 0, (size_t)threads * sizeof(double));

  Residual residual = {.values = vector_span(space->host, backup->values, NULL, t->states)};
  prepare(&pass, space, span_size(residual.values));
  residual.change = span_over_ranges(space->host, t->states, backup_work(t), backup_range, &pass);
  residual.changed = pass.changed;
  for (int lane = 0; lane < threads; lane++)
    residual.shortfall = larger(residual.shortfall, pass.shortfall[lane]);
  if (space->gap) {
    vector_add(space->host, space->seen, backup->values, NULL, 0, t->states);
    space->seen_size = span_size(residual.values) + span_size(residual.change);
    space->has_gaps = true;
  }
  return residual;
}

double backup_in_place(BackupSpace *space, double *values, int32_t *choice) {
  const Transitions *t = space->problem->transitions;
  const Kernel *kernel = best_kernel();
  Affine pairs = pair_values(space->problem);
  Selection selection = {t->first_pair, pairs.offset, NULL, values, choice};
  double change = 0;
  for (int32_t s = 0; s < t->states; s++) {
    double before = values[s];
    kernel->apply(&pairs, t->first_pair[s], t->first_pair[s + 1], values, space->q);
    kernel->select(&selection, s, s + 1, space->q);
    change = larger(change, fabs(values[s] - before));
  }
  return change;
}
