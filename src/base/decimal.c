/* The C library finds the shortest digits only by trial, at a microsecond a number. This is
 * Giulietti's Schubfach method: scale the interval of numbers that round to the double until it is
 * from 1 to 10 wide, and take the multiple of 10 in it, or else the nearest whole number. */
#include "base/decimal.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

enum { LEAST_POWER = -292, MOST_POWER = 324, LIMBS = 28, PLAIN_DIGITS = 15 };

/* digits * 10^power */
typedef struct {
  uint64_t digits;
  int power;
} Decimal;

/* The first 128 bits of each power of ten, rounded up. */
static __uint128_t leading_bits[MOST_POWER - LEAST_POWER + 1];

/* Of a number of at least 5 limbs, the least of which comes first. */
static __uint128_t first_bits(const uint32_t limb[static LIMBS]) {
  int top = LIMBS - 1;
  while (limb[top] == 0)
    top--;
  __uint128_t bits = 0;
  for (int i = top; i > top - 4; i--)
    bits = bits << 32 | limb[i];
  int zeros = __builtin_clz(limb[top]);
  return bits << zeros | (uint64_t)limb[top - 4] >> (32 - zeros);
}

/* A power of ten has the bits of that power of five, and only those up to 5^55 fit in 128. */
static void find_leading_bits(void) {
  uint32_t rising[LIMBS] = {[4] = 1}, falling[LIMBS] = {[LIMBS - 1] = 1};
  for (int power = 0; power <= MOST_POWER; power++) {
    if (-power >= LEAST_POWER)
      leading_bits[-power - LEAST_POWER] = first_bits(falling) + 1;
    leading_bits[power - LEAST_POWER] = first_bits(rising) + (power > 55);
    uint64_t carry = 0, rest = 0;
    for (int up = 0, down = LIMBS - 1; up < LIMBS; up++, down--) {
      carry = (carry >> 32) + 5 * (uint64_t)rising[up];
      rising[up] = (uint32_t)carry;
      rest = rest % 5 << 32 | falling[down];
      falling[down] = (uint32_t)(rest / 5);
    }
  }
}

/* factor * bits / 2^128, made odd unless it is exact. */
static inline uint64_t scaled(uint64_t factor, __uint128_t bits) {
  __uint128_t product = (bits >> 64) * factor + ((__uint128_t)(uint64_t)bits * factor >> 64);
  return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* The number is `middle`, and those from `low` to `high` round to it. All are in quarters. */
static inline uint64_t best_within(uint64_t low, uint64_t middle, uint64_t high) {
  uint64_t below = middle / 4, ten_below = below / 10 * 10;
  bool down = low <= 4 * ten_below, up = 4 * (ten_below + 10) <= high;
  if (below >= 10 && down != up)
    return up ? ten_below + 10 : ten_below;
  down = low <= 4 * below;
  up = 4 * (below + 1) <= high;
  return below + (down != up ? up : middle % 4 + below % 2 > 2);
}

/* Of a positive, finite number. The constants are log10(2), log10(4/3) and log2(10), in binary. */
static Decimal shortest(double number) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_leading_bits);
  uint64_t word = 0, hidden = (uint64_t)1 << 52;
  memcpy(&word, &number, sizeof word);
  int field = (int)(word >> 52), twos = (field ? field : 1) - 1075;
  uint64_t quarters = 4 * (word % hidden + (field ? hidden : 0)), odd = word % 2;
  bool lopsided = word % hidden == 0 && field > 1;
  int power = (twos * 1262611 - (lopsided ? 524031 : 0)) >> 22;
  int shift = twos + (-power * 1741647 >> 19) + 1;
  __uint128_t bits = leading_bits[-power - LEAST_POWER];
  return (Decimal){best_within(scaled((quarters - 2 + lopsided) << shift, bits) + odd,
                               scaled(quarters << shift, bits),
                               scaled((quarters + 2) << shift, bits) - odd),
                   power};
}

/* Writes the digits backwards from `end`, and gives where they start. */
static inline char *write_before(char *end, uint64_t digits) {
  for (; digits >= 100; digits /= 100) {
    unsigned pair = (unsigned)(digits % 100);
    *--end = (char)('0' + pair % 10);
    *--end = (char)('0' + pair / 10);
  }
  *--end = (char)('0' + digits % 10);
  if (digits >= 10)
    *--end = (char)('0' + digits / 10);
  return end;
}

char *write_integer(char *text, int64_t number) {
  char room[NUMBER_ROOM], *end = room + sizeof room;
  char *first = write_before(end, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
  if (number < 0)
    *--first = '-';
  return mempcpy(text, first, (size_t)(end - first));
}

/* Puts the point after so many of the digits, with any zeros that it takes. */
static char *write_pointed(char *text, const char *digits, int count, int point) {
  if (point <= 0)
    return mempcpy(mempcpy(text, "0.000", (size_t)2 + (size_t)-point), digits, (size_t)count);
  if (point >= count)
    return mempcpy(mempcpy(text, digits, (size_t)count), "00000000000000", (size_t)(point - count));
  text = mempcpy(text, digits, (size_t)point);
  *text++ = '.';
  return mempcpy(text, digits + point, (size_t)(count - point));
}

static char *lay_out(char *text, Decimal decimal) {
  char room[NUMBER_ROOM], *end = room + sizeof room;
  const char *digits = write_before(end, decimal.digits);
  int count = (int)(end - digits), exponent = count + decimal.power - 1;
  while (count > 1 && digits[count - 1] == '0')
    count--;
  if (exponent >= -4 && (exponent < PLAIN_DIGITS || exponent < count))
    return write_pointed(text, digits, count, exponent + 1);
  text = write_pointed(text, digits, count, 1);
  text = mempcpy(text, exponent < 0 ? "e-0" : "e+0", exponent / 10 == 0 ? 3 : 2);
  return write_integer(text, exponent < 0 ? -exponent : exponent);
}

static Decimal rounded(Decimal decimal, int most) {
  uint64_t limit = 1, dropped = 0;
  for (int i = 0; i < most; i++)
    limit *= 10;
  for (; decimal.digits >= limit; decimal.power++) {
    dropped = decimal.digits % 10;
    decimal.digits /= 10;
  }
  decimal.digits += dropped >= 5;
  return decimal;
}

char *write_significant(char *text, double number, int most) {
  if (signbit(number) && !isnan(number))
    *text++ = '-';
  if (!isfinite(number) || number == 0)
    return mempcpy(text, number == 0 ? "0" : isnan(number) ? "nan" : "inf", number == 0 ? 1 : 3);
  Decimal decimal = shortest(fabs(number));
  return lay_out(text, most < 17 ? rounded(decimal, most) : decimal);
}

char *write_decimal(char *text, double number) {
  bool is_whole = fabs(number) < 1e15 && number == (double)(int64_t)number && number != 0;
  return is_whole ? write_integer(text, (int64_t)number) : write_significant(text, number, 17);
}
