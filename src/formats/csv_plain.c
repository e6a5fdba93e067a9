#include "formats/csv_plain.h"

#include "formats/number.h"

enum { PIECES = 8 };

/* Some whole lines. Reading them leaves `at` and `read` at the first that is not plain. */
typedef struct {
  const char *at, *end;
  int64_t before, lines, read;
} __attribute__((aligned(64))) Piece;

typedef struct {
  Piece pieces[PIECES];
  const PlainRows *plain;
  char delimiter;
  int64_t first_line;
  Entry *entries; /* one for each line */
} Batch;

static inline const char *take_id(const char *at, const char *end, int32_t *id) {
  uint64_t whole = 0;
  const char *stop = take_digits(at, end, &whole);
  *id = (int32_t)whole;
  return (size_t)(stop - at - 1) < 9 && ((*at != '0') | (stop == at + 1)) ? stop : NULL;
}

static inline const char *take_amount(const Batch *b, const char *at, const char *end,
                                      double *amount) {
  const char *stop = read_decimal(at, end, amount);
  return stop && isfinite(*amount) &&
                 tells_nothing(b->plain->notation, (Cell){at, (size_t)(stop - at)})
             ? stop
             : NULL;
}

static inline const char *skip_cell(const char *at, char delimiter) {
  while (*at != delimiter && *at != '\n' && *at != '\r' && *at != '"' && *at != '#')
    at++;
  return at;
}

static inline const char *take_cell(const Batch *b, int role, const char *at, const char *end,
                                    Entry *entry) {
  if (role <= COLUMN_NEXT)
    return take_id(at, end,
                   role == COLUMN_STATE    ? &entry->state
                   : role == COLUMN_ACTION ? &entry->action
                                           : &entry->next);
  if (role == COLUMN_ROLES)
    return skip_cell(at, b->delimiter);
  at = take_amount(b, at, end, role == COLUMN_REWARD ? &entry->reward : &entry->probability);
  return role == COLUMN_COUNT && entry->probability == 0 ? NULL : at;
}

/* Gives the start of the next line, or NULL. */
static inline const char *take_row(const Batch *b, const char *at, const char *end, Entry *entry) {
  for (int column = 0;; at++) {
    if (!(at = take_cell(b, b->plain->role[column], at, end, entry)))
      return NULL;
    if (++column == b->plain->count || *at != b->delimiter) {
      at += *at == '\r';
      if (entry->probability == 0)
        entry->next = entry->state;
      return column == b->plain->count && *at == '\n' && entry->probability >= 0 ? at + 1 : NULL;
    }
  }
}

static void count_lines(void *batch, int64_t i) {
  Piece *piece = &((Batch *)batch)->pieces[i];
  for (const char *at = piece->at; at < piece->end; at += 240) {
    int size = piece->end - at < 240 ? (int)(piece->end - at) : 240;
    uint8_t lines = 0;
#pragma omp simd reduction(+ : lines)
    for (int k = 0; k < size; k++)
      lines += at[k] == '\n';
    piece->lines += lines;
  }
}

static void read_piece(void *batch, int64_t i) {
  const Batch *b = batch;
  Piece *piece = &((Batch *)batch)->pieces[i];
  for (; piece->read < piece->lines; piece->read++) {
    int64_t row = piece->before + piece->read;
    b->entries[row] = (Entry){.line = (uint32_t)(b->first_line + row), .probability = 1};
    const char *next = take_row(b, piece->at, piece->end, &b->entries[row]);
    if (!next)
      return;
    piece->at = next;
  }
}

/* Cuts the text into pieces that each end with a line, and gives how many lines they have. */
static int64_t cut(Batch *b, Cell text) {
  const char *at = text.text;
  for (size_t i = 0; i < PIECES; i++) {
    const char *last = memrchr(at, '\n', (size_t)(text.text + text.length * (i + 1) / PIECES - at));
    b->pieces[i] = (Piece){.at = at, .end = last ? last + 1 : at};
    at = b->pieces[i].end;
  }
  parallel_for(b->plain->threads, PIECES, count_lines, b);
  int64_t lines = 0;
  for (Piece *piece = b->pieces; piece < b->pieces + PIECES; lines += piece++->lines)
    piece->before = lines;
  return lines;
}

Status plain_rows_read(const PlainRows *plain, Records *records, Entries *entries, Error *error) {
  for (;;) {
    Batch b = {.plain = plain, .delimiter = records->delimiter, .first_line = records->next_line};
    Cell text;
    TRY(records_ahead(records, &text, error));
    int64_t lines = cut(&b, text);
    if (lines == 0)
      return STATUS_OK;
    if (!entries_reserve(entries, lines))
      return fail_no_memory(error);
    b.entries = entries->items + entries->count;
    parallel_for(plain->threads, PIECES, read_piece, &b);
    const Piece *last = b.pieces;
    while (last->read == last->lines && last < b.pieces + PIECES - 1)
      last++;
    entries->count += last->before + last->read;
    records_pass(records, last->at, last->before + last->read);
    if (last->read < last->lines)
      return STATUS_OK;
  }
}
