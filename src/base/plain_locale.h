/* Numbers have a decimal point, whatever locale the host has set. */
#pragma once

#include <locale.h>
#include <stdarg.h>
#include <stddef.h>

/* The "C" locale, for uselocale and strtod_l. It takes no memory, so it cannot fail. */
locale_t plain_locale(void);

/* vsnprintf in that locale. */
__attribute__((format(printf, 3, 0))) void format_plainly(char *text, size_t size,
                                                          const char *format, va_list arguments);
