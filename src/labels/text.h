/* Labels and numbers as people read them. */
#pragma once

#include "labels/key.h"

/* Short enough for a message: anything longer ends in "...". */
typedef struct {
  char text[160];
} Text;

/* The fewest digits that read back as the same double, with a point in any locale. */
Text number_text(double number);

/* A label as a message shows it: 3, "idle" or {mode="on", x=1}. */
Text key_text(Key key);

/* Writes the same in full, and gives its length. Like snprintf, it writes at most `size` bytes. */
size_t key_format(Key key, char *text, size_t size);
