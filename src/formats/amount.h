/* Numbers as people and spreadsheets type them: 0,25 and 50% and 1/3 and -$1,200.50 and (7).
 *
 * By itself 1,234 is either of two numbers. It is read with a decimal mark and noted as a doubt,
 * and at the end the file's other numbers say whether that was right. */
#pragma once

#include "formats/records.h"

typedef struct {
  int64_t line; /* 0 while there is none */
  int column;
  Text text;
} Doubt;

/* Start from {0}, with `decimal` set if it is known. The arrays are for the point and the comma. */
typedef struct {
  char decimal;
  bool seen[2]; /* as the decimal mark, beyond doubt */
  Doubt doubts[2];
} Notation;

/* Reads a cell of the current row; infinite for "inf". One that is `small` has no thousands. */
Status read_amount(Notation *notation, const Records *records, int column, bool small,
                   double *amount, Error *error);

/* After the last row: fails if a doubt remains. Sets *again if the file has to be read again, as
 * the notation now says. */
Status notation_settle(Notation *notation, char delimiter, bool *again, Error *error);
