/* Large tables are mostly written by programs, as numbers and bare words. Such rows are read in one
 * pass each, on all cores. Any other row is left for csv_rows.c, which would read these alike. */
#pragma once

#include "formats/amount.h"
#include "formats/headings.h"
#include "formats/table.h"

enum { MOST_PLAIN_COLUMNS = 32 };

typedef struct {
  int count;
  /* The state, action, next state, probability, count or reward; COLUMN_ROLES for one to skip. */
  uint8_t role[MOST_PLAIN_COLUMNS];
  const Notation *notation;
  int threads;
} PlainRows;

/* Adds the rows from here up to the first that is not plain, or to the end. */
Status plain_rows_read(const PlainRows *plain, Records *records, Table *table, Error *error);
