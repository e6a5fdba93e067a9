/* Numbers as decimal text, alike in every locale. */
#pragma once

#include <stdint.h>

enum { NUMBER_ROOM = 32 };

/* Each writes fewer than NUMBER_ROOM bytes, with no terminator, and gives where they stop. */

char *write_integer(char *text, int64_t number);

/* The fewest digits that read back as the same double, laid out as by printf's %g: 0.25, 3, 1e-05,
 * -inf, nan. */
char *write_decimal(char *text, double number);

/* The same, rounded to at most so many significant digits, from 1 to 17. */
char *write_significant(char *text, double number, int most);
