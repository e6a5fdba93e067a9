#include "base/plain_locale.h"

#include <stdio.h>

/* The C library gives its own constant object for this name, which need not be freed. */
locale_t plain_locale(void) {
  return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

void format_plainly(char *text, size_t size, const char *format, va_list arguments) {
  locale_t outer = uselocale(plain_locale());
  (void)vsnprintf(text, size, format, arguments);
  uselocale(outer);
}
