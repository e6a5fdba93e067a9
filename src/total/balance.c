/* Heights are fractions of any length, so the equations r + P h - h = 0 are solved and checked
 * modulo primes. One equation a state fixes the heights. What another then leaves over, times their
 * determinant, is a whole number of known size, and is 0 if enough primes divide it.
 *
 * Where every single outcome pays the height that it loses, as shaped rewards do, the heights are
 * sums along paths and a few primes will do. That is tried first. */
#include "total/balance.h"

#include <float.h>
#include <math.h>

#include "base/wide.h"
#include "model/rates.h"

/* In multiplications, for one loop and all its primes. The others are what a step costs in them. */
static const double MOST_WORK = 3e8;
enum { TERM_WORK = 8, STORING_WORK = 16, INVERSE_WORK = 64 };

/* The primes are the greatest below 2^31, and no loop needs so many that they come to 2^30. */
enum { PRIME_BITS = 30 };

/* Every double is a whole number below 2^53, times a power of 2 in this range. */
enum { LEAST_POWER = DBL_MIN_EXP - 2 * DBL_MANT_DIG, POWERS = DBL_MAX_EXP - LEAST_POWER };

typedef uint64_t Residue;

/* An equation is Σ chance (paid + h(next) - h(own)) = 0, with states by their place in the loop. */
typedef struct {
  int32_t next;
  Residue chance, paid;
  Wide amount; /* what is paid, in the user's sign */
} Term;

/* Of some doubles: all are multiples of 2^least. */
typedef struct {
  double sum;
  int least;
} Digits;

/* The length in bits of what an equation leaves over. */
typedef struct {
  double by_paths, in_general;
} Length;

typedef struct {
  const Question *question;
  const Transitions *t;
  const LoopList *list;
  Levels *levels;
  Residue prime;
  uint32_t *power; /* POWERS */
  bool is_unlucky; /* the prime divides something that had to be divided by */
  double work, most_work;
  Term *terms;
  int64_t widest;
  /* By place. Elimination leaves h(i) = height[i] + Σ upper[start[i] + k] h(i + 1 + k). */
  uint32_t *height, *row, *upper;
  int64_t *start, room;
  Pool pool;
} Scales;

static Residue times(const Scales *scales, Residue a, Residue b) {
  return a * b % scales->prime;
}

static Residue inverse(Scales *scales, Residue a) {
  Residue result = 1;
  scales->is_unlucky |= a == 0;
  scales->work += INVERSE_WORK;
  for (Residue exponent = scales->prime - 2; exponent > 0; exponent /= 2, a = times(scales, a, a))
    result = exponent % 2 ? times(scales, result, a) : result;
  return result;
}

static bool is_prime(uint32_t odd) {
  for (uint32_t divisor = 3; divisor * divisor <= odd; divisor += 2)
    if (odd % divisor == 0)
      return false;
  return true;
}

static void next_prime(Scales *scales) {
  do
    scales->prime -= 2;
  while (!is_prime((uint32_t)scales->prime));
  uint32_t *one = scales->power - LEAST_POWER;
  *one = 1;
  for (int k = 1; k < DBL_MAX_EXP; k++)
    one[k] = (uint32_t)times(scales, one[k - 1], 2);
  for (int k = -1; k >= LEAST_POWER; k--)
    one[k] = (uint32_t)times(scales, one[k + 1], (scales->prime + 1) / 2);
}

/* |x| is the result times 2^power. */
static uint64_t mantissa(double x, int *power) {
  uint64_t whole = (uint64_t)ldexp(frexp(fabs(x), power), DBL_MANT_DIG);
  *power -= DBL_MANT_DIG;
  return whole;
}

static Residue residue(const Scales *scales, double x) {
  int power = 0;
  Residue whole = mantissa(x, &power) % scales->prime;
  return times(scales, x < 0 ? scales->prime - whole : whole, scales->power[power - LEAST_POWER]);
}

/* The model's pairs that a pair of the problem stands for, each with its weight_of. */
static Extent mixed_pairs(const Scales *scales, int32_t s, int64_t pair) {
  const int64_t *first_pair = scales->question->model->transitions->first_pair;
  Policy policy = scales->question->policy;
  if (policy.weight)
    return (Extent){first_pair[s], first_pair[s + 1]};
  pair = policy.choice ? first_pair[s] + policy.choice[s] : pair;
  return (Extent){pair, pair + 1};
}

static double weight_of(const Scales *scales, int64_t pair) {
  return scales->question->policy.weight ? scales->question->policy.weight[pair] : 1;
}

/* Outcomes that pay alike are read as the solver has them, merged. */
static Step outcomes_of(const Model *model, int64_t pair) {
  Extent row = entries_of_pair(model->transitions, pair);
  Step step = model->reward->by_outcome
                  ? model_step(model, pair)
                  : (Step){&model->transitions->rows, pair, row.first, row.end, false};
  if (model->continuous && step_rate(&step) == 0)
    step.end = step.first;
  return step;
}

/* A reward by the unit of time is a term that leads nowhere, at the rate 1. */
static Term *add_terms(Scales *scales, int32_t s, int64_t pair, Term *terms) {
  const Model *model = scales->question->model;
  Step step = outcomes_of(model, pair);
  double flow = step_flow(&step, model->reward), base = model->continuous ? 0 : flow;
  Residue total = 0;
  Term *end = terms;
  if (model->continuous)
    *end++ = (Term){scales->list->place[s], 1, residue(scales, flow), {flow, 0}};
  for (int64_t k = step.first; k < step.end; k++, end++) {
    double lump = step_lump(&step, model->reward, k);
    *end = (Term){
        scales->list->place[step.rows->successor[k]], residue(scales, step.rows->probability[k]),
        (residue(scales, base) + residue(scales, lump)) % scales->prime, exact_sum(base, lump)};
    total = (total + end->chance) % scales->prime;
  }
  if (scales->question->policy.weight) {
    Residue share = times(scales, residue(scales, weight_of(scales, pair)),
                          model->continuous ? 1 : inverse(scales, total));
    for (Term *term = terms; term < end; term++)
      term->chance = times(scales, term->chance, share);
  }
  return end;
}

/* Fills the terms with a pair's equation, and gives their end. */
static const Term *equation(Scales *scales, int32_t s, int64_t pair) {
  Term *end = scales->terms;
  for (Extent mixed = mixed_pairs(scales, s, pair); mixed.first < mixed.end; mixed.first++)
    if (weight_of(scales, mixed.first) > 0)
      end = add_terms(scales, s, mixed.first, end);
  scales->work += TERM_WORK * (double)(end - scales->terms);
  return end;
}

static const Term *equation_of_way(Scales *scales, int32_t s) {
  return equation(scales, s, scales->t->first_pair[s] + scales->list->way[s]);
}

/* An outcome of the state's way that leads to an earlier place. */
static const Term *step_nearer(Scales *scales, int32_t s) {
  const Term *term = equation_of_way(scales, s) - 1;
  while (term->next >= scales->list->place[s])
    term--;
  return term;
}

static void follow_paths(Scales *scales, int32_t loop) {
  for (int32_t i = 1; i < loop_size(scales->list, loop); i++) {
    const Term *term = step_nearer(scales, loop_members(scales->list, loop)[i]);
    scales->height[i] = (uint32_t)((term->paid + scales->height[term->next]) % scales->prime);
  }
}

static void sum_paths(Scales *scales, int32_t loop) {
  const int32_t *members = loop_members(scales->list, loop);
  double *height = scales->levels->height, *doubt = scales->levels->doubt;
  double sign = scales->question->model->minimise ? -1 : 1;
  height[*members] = doubt[*members] = 0;
  for (int32_t i = 1; i < loop_size(scales->list, loop); i++) {
    const Term *term = step_nearer(scales, members[i]);
    Wide sum = exact_sum(sign * term->amount.high, height[members[term->next]]);
    double lost = doubt[members[term->next]] + fabs(sum.low) + fabs(term->amount.low);
    height[members[i]] = sum.high;
    doubt[members[i]] = lost * (1 + 4 * UNIT_ROUNDOFF);
  }
}

static void add_to(const Scales *scales, uint32_t *sum, Residue a, Residue b) {
  *sum = (uint32_t)((*sum + a * b) % scales->prime);
}

/* Leaves in `row` and height[i] the equation of place i, in terms of that place and later ones.
 * Gives the last that it has. */
static int32_t reduce_row(Scales *scales, int32_t s, int32_t i) {
  uint32_t *row = scales->row;
  int32_t first = i, last = i;
  scales->height[i] = 0;
  for (const Term *term = scales->terms, *end = equation_of_way(scales, s); term < end; term++) {
    add_to(scales, &scales->height[i], term->chance, term->paid);
    add_to(scales, &row[term->next], term->chance, term->next > 0);
    add_to(scales, &row[i], term->chance, scales->prime - 1);
    first = term->next > 0 && term->next < first ? term->next : first;
    last = term->next > last ? term->next : last;
  }
  for (int32_t j = first; j < i; row[j++] = 0) {
    int32_t width = row[j] ? (int32_t)(scales->start[j + 1] - scales->start[j]) : 0;
    add_to(scales, &scales->height[i], row[j], scales->height[j]);
    for (int32_t k = 0; k < width; k++)
      add_to(scales, &row[j + 1 + k], row[j], scales->upper[scales->start[j] + k]);
    last = j + width > last ? j + width : last;
    scales->work += width + 1;
  }
  return last;
}

/* False if it takes too much work or memory. */
static bool eliminate(Scales *scales, int32_t loop) {
  int32_t size = loop_size(scales->list, loop);
  for (int32_t i = 1; i < size; i++) {
    int32_t width = reduce_row(scales, loop_members(scales->list, loop)[i], i) - i;
    scales->start[i + 1] = scales->start[i] + width;
    scales->work += STORING_WORK * (double)width;
    scales->pool.failed |=
        !memory_reserve(&scales->upper, &scales->room, scales->start[i + 1] + 1, sizeof(uint32_t));
    if (scales->pool.failed)
      return false;
    Residue factor = scales->prime - inverse(scales, scales->row[i]);
    scales->height[i] = (uint32_t)times(scales, scales->height[i], factor);
    for (int32_t k = 0; k < width; k++)
      scales->upper[scales->start[i] + k] = (uint32_t)times(scales, scales->row[i + 1 + k], factor);
    for (int32_t k = 0; k <= width; k++)
      scales->row[i + k] = 0;
    if (scales->work > scales->most_work)
      return false;
  }
  for (int32_t i = size - 1; i > 0; i--)
    for (int64_t k = scales->start[i]; k < scales->start[i + 1]; k++)
      add_to(scales, &scales->height[i], scales->upper[k],
             scales->height[i + 1 + k - scales->start[i]]);
  return true;
}

static bool equation_holds(Scales *scales, int32_t s, int64_t pair, bool by_paths) {
  Residue fall = scales->prime - scales->height[scales->list->place[s]];
  uint32_t sum = 0;
  for (const Term *term = scales->terms, *end = equation(scales, s, pair); term < end; term++) {
    Residue left = (term->paid + scales->height[term->next] + fall) % scales->prime;
    if (by_paths && left != 0)
      return false;
    add_to(scales, &sum, term->chance, left);
  }
  return sum == 0;
}

static bool loop_holds(Scales *scales, int32_t loop, bool by_paths) {
  if (by_paths)
    follow_paths(scales, loop);
  else if (!eliminate(scales, loop))
    return false;
  for (int32_t i = 0; i < loop_size(scales->list, loop); i++) {
    int32_t s = loop_members(scales->list, loop)[i];
    for (int64_t pair = scales->t->first_pair[s]; pair < scales->t->first_pair[s + 1]; pair++)
      if (scales->list->components.inside[pair] && !equation_holds(scales, s, pair, by_paths))
        return false;
  }
  return by_paths || scales->work <= scales->most_work;
}

static void add_digits(Digits *digits, double x) {
  int power = 0;
  uint64_t whole = mantissa(x, &power);
  if (whole > 0 && power + __builtin_ctzll(whole) < digits->least)
    digits->least = power + __builtin_ctzll(whole);
  digits->sum += fabs(x);
}

/* Of the sum, as a whole number, and with room for its rounding. */
static double bits_of(Digits digits) {
  return digits.sum > 0 ? log2(fmin(digits.sum, DBL_MAX)) - digits.least + 1e-6 : 0;
}

/* The bits of the sum of an equation's chances, once they are cleared of fractions. */
static double measure_equation(Scales *scales, int32_t s, int64_t pair, Digits *paid) {
  const Model *model = scales->question->model;
  Digits weights = {0, 0};
  double bits = 0;
  int64_t terms = 0;
  for (Extent mixed = mixed_pairs(scales, s, pair); mixed.first < mixed.end; mixed.first++) {
    if (weight_of(scales, mixed.first) == 0)
      continue;
    Step step = outcomes_of(model, mixed.first);
    Digits chances = {model->continuous, 0};
    add_digits(&weights, weight_of(scales, mixed.first));
    add_digits(paid, step_flow(&step, model->reward));
    for (int64_t k = step.first; k < step.end; k++) {
      add_digits(&chances, step.rows->probability[k]);
      add_digits(paid, step_lump(&step, model->reward, k));
    }
    bits += bits_of(chances);
    terms += step.end - step.first + 1;
  }
  scales->widest = terms > scales->widest ? terms : scales->widest;
  return bits + bits_of(weights);
}

/* A determinant is linear in each row, and with one outcome a row it is a sum of payments around a
 * cycle. So it is at most twice the sum of all payments, times that of each row's chances. The 64
 * bits are for that factor of 2, and for a sum that overflowed. */
static Length measure_loop(Scales *scales, int32_t loop) {
  Digits paid = {0, DBL_MAX_EXP};
  double ways = 0, longest = 0;
  for (int32_t i = 0; i < loop_size(scales->list, loop); i++) {
    int32_t s = loop_members(scales->list, loop)[i];
    for (int64_t pair = scales->t->first_pair[s]; pair < scales->t->first_pair[s + 1]; pair++) {
      if (!scales->list->components.inside[pair])
        continue;
      double bits = measure_equation(scales, s, pair, &paid);
      ways += pair == scales->t->first_pair[s] + scales->list->way[s] ? bits : 0;
      longest = fmax(longest, bits);
    }
  }
  return (Length){bits_of(paid) + 64, bits_of(paid) + 64 + ways + longest};
}

/* `left` has the bits that each loop has yet to pass, or 0. Marks those that pass them all. */
static Status try_primes(Scales *scales, const Host *host, bool by_paths, double *left, bool *level,
                         Error *error) {
  scales->prime = (1ULL << (PRIME_BITS + 1)) + 1;
  for (bool any = true; any;) {
    any = false;
    next_prime(scales);
    for (int32_t loop = 0; loop < scales->list->components.count; loop++) {
      if (left[loop] <= 0)
        continue;
      scales->is_unlucky = false;
      scales->work = 0;
      scales->most_work = MOST_WORK / ceil(left[loop] / PRIME_BITS);
      bool holds = loop_holds(scales, loop, by_paths);
      if (scales->pool.failed || host_interrupted(host))
        return scales->pool.failed ? fail_no_memory(error) : fail_interrupted(error);
      if (!scales->is_unlucky)
        left[loop] = holds ? left[loop] - PRIME_BITS : 0;
      level[loop] = holds && !scales->is_unlucky && left[loop] <= 0;
      any |= left[loop] > 0;
    }
  }
  return STATUS_OK;
}

static Status weigh(Scales *scales, const Host *host, bool *level, Error *error) {
  int32_t count = scales->list->components.count, members = scales->list->first[count];
  double *by_paths = pool_zeros(&scales->pool, count, sizeof(double));
  double *in_general = pool_zeros(&scales->pool, count, sizeof(double));
  for (int32_t loop = 0; !scales->pool.failed && loop < count; loop++) {
    Length length = level[loop] ? measure_loop(scales, loop) : (Length){0, 0};
    by_paths[loop] = length.by_paths;
    in_general[loop] = length.in_general;
  }
  scales->power = pool_array(&scales->pool, POWERS, sizeof(uint32_t));
  scales->terms = pool_array(&scales->pool, scales->widest, sizeof(Term));
  scales->height = pool_zeros(&scales->pool, members, sizeof(uint32_t));
  scales->row = pool_zeros(&scales->pool, members, sizeof(uint32_t));
  scales->start = pool_zeros(&scales->pool, members + 1LL, sizeof(int64_t));
  if (scales->pool.failed)
    return fail_no_memory(error);
  TRY(try_primes(scales, host, true, by_paths, level, error));
  for (int32_t loop = 0; loop < count; loop++) {
    in_general[loop] = level[loop] ? 0 : in_general[loop];
    if (level[loop])
      sum_paths(scales, loop);
  }
  return try_primes(scales, host, false, in_general, level, error);
}

Status prove_level(const Question *question, const LoopList *list, const Host *host, bool *level,
                   Levels *levels, Error *error) {
  Scales scales = {question, question->problem.transitions, list, .levels = levels};
  Status status = weigh(&scales, host, level, error);
  memory_free(scales.upper);
  pool_release(&scales.pool);
  return status;
}
