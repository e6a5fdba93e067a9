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

enum { POINT, COMMA };

/* Start from {0}, with `decimal` set if it is known. */
typedef struct {
  char decimal;
  bool seen[2]; /* as the decimal mark, beyond doubt */
  Doubt doubts[2];
} Notation;

/* Whether a plain decimal has nothing to add to what is known of the notation. */
static inline bool tells_nothing(const Notation *notation, Cell cell) {
  if (notation->decimal == '.')
    return true;
  if (!notation->seen[POINT])
    return !memchr(cell.text, '.', cell.length);
  size_t sign = (*cell.text == '-') | (*cell.text == '+');
  return notation->doubts[POINT].line > 0 || cell.length - sign - 5 > 2 ||
         cell.text[cell.length - 4] != '.' || cell.text[sign] == '0';
}

/* Reads a cell of the current row; infinite for "inf". One that is `small` has no thousands. */
Status read_amount(Notation *notation, const Records *records, int column, bool small,
                   double *amount, Error *error);

/* After the last row: fails if a doubt remains. Sets *again if the file has to be read again, as
 * the notation now says. */
Status notation_settle(Notation *notation, char delimiter, bool *again, Error *error);
