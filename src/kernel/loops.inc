/* The loops behind a Kernel. The including file first defines, for its instruction set:
 *
 *   TARGET                  the attribute that enables it
 *   LANES, Lanes            a vector of doubles, with lanes_max and lanes_min
 *   Quad                    four doubles, with quad_add_product(sum, p, x) = sum + p x
 *   quad_add_first_products the same for the first few of the four alone
 *
 * Successors' values are fetched one by one: gather instructions measured slower. */
#include <math.h>
#include <string.h>

#define INLINE TARGET __attribute__((always_inline)) static inline

enum { PREFETCH_ENTRIES = 256, PREFETCH_PICKS = 8 };

INLINE Lanes lanes_load(const double *x) {
  Lanes lanes;
  memcpy(&lanes, x, sizeof lanes);
  return lanes;
}

INLINE Quad quad_fetch(const double *x, const int32_t *at) {
  return (Quad){x[at[0]], x[at[1]], x[at[2]], x[at[3]]};
}

INLINE void prefetch_entry(const Rows *rows, int64_t entry) {
  __builtin_prefetch(rows->probability + entry);
  __builtin_prefetch(rows->successor + entry);
}

/* Σ p x over one row. Its last step reads up to four successors, beyond the row if need be, which
 * spares short rows a loop; `entries` is where that must stop. */
INLINE double row_product(const Rows *rows, int64_t entries, int64_t row, const double *x,
                          int64_t lookahead) {
  const int32_t *successor = rows->successor;
  const double *p = rows->probability;
  int64_t k = rows->first[row];
  int64_t end = rows->first[row + 1];
  if (__builtin_expect(end + 4 > entries, 0)) {
    double sum = 0;
    for (; k < end; k++)
      sum += p[k] * x[successor[k]];
    return sum;
  }
  Quad sum = {0};
  if (k + 4 < end) {
    Quad other = {0};
    for (; k + 8 < end; k += 8) {
      prefetch_entry(rows, k + lookahead);
      sum = quad_add_product(sum, p + k, quad_fetch(x, successor + k));
      other = quad_add_product(other, p + k + 4, quad_fetch(x, successor + k + 4));
    }
    if (k + 4 < end) {
      other = quad_add_product(other, p + k, quad_fetch(x, successor + k));
      k += 4;
    }
    sum += other;
  }
  prefetch_entry(rows, k + lookahead);
  sum = quad_add_first_products(sum, p + k, quad_fetch(x, successor + k), (int)(end - k));
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

INLINE void apply_as(Affine map, int64_t first, int64_t last, const double *x, double *y) {
  Rows rows = *map.rows;
  int64_t entries = rows.first[rows.count];
  for (int64_t i = first; i < last; i++) {
    double product =
        row_product(&rows, entries, map.row_of ? map.row_of[i] : i, x, PREFETCH_ENTRIES);
    y[i - first] = map.offset ? map.offset[i] + map.scale * product : map.scale * product;
  }
}

/* The usual cases get loops of their own, free of the tests for NULL. */
TARGET static void apply(const Affine *map, int64_t first, int64_t last, const double *x,
                         double *y) {
  if (map->offset && map->row_of)
    apply_as(*map, first, last, x, y);
  else if (map->offset)
    apply_as((Affine){map->rows, NULL, map->offset, map->scale}, first, last, x, y);
  else
    apply_as((Affine){map->rows, map->row_of, NULL, map->scale}, first, last, x, y);
}

TARGET static void apply_picked(const Affine *map, int64_t first, const int32_t *picks,
                                int64_t count, const double *x, double *y) {
  Rows rows = *map->rows;
  int64_t entries = rows.first[rows.count];
  const int32_t *row_of = map->row_of;
  for (int64_t k = 0; k < count; k++) {
    if (k + PREFETCH_PICKS < count) {
      int64_t coming = first + picks[k + PREFETCH_PICKS];
      int64_t entry = rows.first[row_of ? row_of[coming] : coming];
      prefetch_entry(&rows, entry);
      prefetch_entry(&rows, entry + 8);
    }
    int64_t i = first + picks[k];
    double product = row_product(&rows, entries, row_of ? row_of[i] : i, x, PREFETCH_ENTRIES / 2);
    y[picks[k]] = map->offset[i] + map->scale * product;
  }
}

TARGET static void apply_products(const Affine *map, int64_t first, int64_t last,
                                  const double *products, double *y) {
  const int32_t *row_of = map->row_of + first;
  const double *offset = map->offset + first;
  double scale = map->scale;
  int64_t i = 0;
  for (; i + 4 <= last - first; i += 4) {
    __builtin_prefetch(offset + i + PREFETCH_ENTRIES);
    __builtin_prefetch(row_of + i + PREFETCH_ENTRIES);
    Quad sum;
    memcpy(&sum, offset + i, sizeof sum);
    sum += scale * quad_fetch(products, row_of + i);
    memcpy(y + i, &sum, sizeof sum);
  }
  for (; i < last - first; i++)
    y[i] = offset[i] + scale * products[row_of[i]];
}

INLINE double lanes_greatest(Lanes lanes) {
  double greatest = lanes[0];
  for (int k = 1; k < LANES; k++)
    greatest = larger(greatest, lanes[k]);
  return greatest;
}

/* The position of the first of the greatest of many numbers. */
INLINE int32_t first_greatest(const double *q, int32_t count) {
  Lanes lanes = lanes_load(q + count - LANES);
  for (int32_t a = 0; a + LANES <= count; a += LANES)
    lanes = lanes_max(lanes, lanes_load(q + a));
  double greatest = lanes_greatest(lanes);
  int32_t a = 0;
  while (a + LANES < count && !lanes_reach(lanes_load(q + a), greatest))
    a += LANES;
  while (a + 1 < count && q[a] != greatest)
    a++;
  return a;
}

/* The position of the first number that is at least `threshold`; `limit` has one. */
INLINE int32_t first_reaching(const double *q, int32_t limit, double threshold) {
  int32_t a = 0;
  while (a + LANES <= limit && !lanes_reach(lanes_load(q + a), threshold))
    a += LANES;
  while (a < limit && q[a] < threshold)
    a++;
  return a;
}

/* The first best of a state's actions. `before` is no less than the value of any earlier one. */
typedef struct {
  double value, before;
  int32_t action;
} Leader;

INLINE Leader find_leader(const double *q, int32_t count) {
  if (count >= 2 * LANES && count >= 16) {
    int32_t action = first_greatest(q, count);
    return (Leader){q[action], q[action], action};
  }
  double best = q[0];
  for (int32_t a = 1; a < count; a++)
    best = larger(best, q[a]);
  Leader leader = {best, best, 0};
  for (int32_t a = count - 1; a >= 0; a--)
    leader.action = q[a] == best ? a : leader.action;
  return leader;
}

TARGET static double select_actions(const Selection *selection, int32_t first, int32_t last,
                                    const double *q) {
  Selection at = *selection;
  double shortfall = 0;
  for (int32_t s = first; s < last; s++) {
    int32_t count = (int32_t)(at.first_pair[s + 1] - at.first_pair[s]);
    Leader leader = find_leader(q, count);
    double size = fabs(leader.value) + fabs(at.reward[at.first_pair[s] + leader.action]);
    double threshold = leader.value - TIE_MARGIN * size;
    int32_t choice = leader.action;
    if (at.incumbent && q[at.incumbent[s]] >= threshold)
      choice = at.incumbent[s];
    else if (leader.before >= threshold)
      choice = first_reaching(q, leader.action, threshold);
    shortfall = larger(shortfall, leader.value - q[choice]);
    at.best[s] = leader.value;
    at.choice[s] = choice;
    q += count;
  }
  return shortfall;
}

/* `probe` sums zeros, or NaN once it meets a number that is not finite. */
TARGET static Span span(const double *x, const double *y, int64_t count) {
  Lanes probe = {0};
  Lanes low = probe + INFINITY;
  Lanes high = -low;
  int64_t i = 0;
  for (; i + LANES <= count; i += LANES) {
    Lanes d = lanes_load(x + i);
    if (y)
      d -= lanes_load(y + i);
    low = lanes_min(low, d);
    high = lanes_max(high, d);
    probe += d * 0;
  }
  Span span = {-lanes_greatest(-low), lanes_greatest(high)};
  double check = 0;
  for (; i < count; i++) {
    double d = y ? x[i] - y[i] : x[i];
    span = (Span){smaller(span.low, d), larger(span.high, d)};
    check += d * 0;
  }
  for (int k = 0; k < LANES; k++)
    check += probe[k];
  return (Span){span.low + check, span.high};
}

#define KERNEL_NAMED(name)                                                                         \
  { name, apply, apply_picked, apply_products, select_actions, span }
