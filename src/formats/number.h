/* Numbers in files: read and written exactly, quickly, and alike in every locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each reads the number that starts at `text` and gives where it stops, or NULL if none starts
 * there. Neither skips blanks, looks at or past `end`, or needs the text to be terminated. */

/* A decimal such as -1, .5, 5. or 1e+05, correctly rounded; infinite if it is too large. "inf",
 * "nan" and hexadecimals are not numbers. */
const char *read_decimal(const char *text, const char *end, double *number);

/* Up to 18 digits, with no sign. More digits are not a number. */
static inline const char *read_digits(const char *text, const char *end, int64_t *number) {
  const char *at = text;
  uint64_t digits = 0;
  for (; at < end && (unsigned)(*at - '0') < 10; at++)
    digits = 10 * digits + (uint64_t)(*at - '0');
  *number = (int64_t)digits;
  return at > text && at - text <= 18 ? at : NULL;
}

enum { NUMBER_ROOM = 32 };

/* Each writes at most NUMBER_ROOM bytes, with no terminator, and gives where they stop. A decimal
 * has few digits, and reads back as the same double. */
char *write_decimal(char *text, double number);
char *write_integer(char *text, int64_t number);
