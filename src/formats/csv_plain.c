#include "formats/csv_plain.h"

#include "formats/number.h"

enum { PIECES = 32 };

/* Some whole lines. Reading them leaves `at` and `read` at the first that is not plain. */
typedef struct {
  const char *at, *end;
  int64_t before, lines, read;
  bool has_new_names;
} __attribute__((aligned(64))) Piece;

typedef struct {
  Piece pieces[PIECES];
  const PlainRows *plain;
  char delimiter;
  int64_t first_line;
  Cell text;
  Table *table;
  Entry *entries; /* one for each line */
} Batch;

/* Most cells repeat the one above. This is its text with the byte that ends it, if a word holds
 * them. */
typedef struct {
  uint64_t word, mask;
  int length;
} Above;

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

static inline const char *read_name(const Batch *b, const char *at, KeyBuffer *name) {
  const char *stop = skip_cell(at, b->delimiter);
  cell_to_key((Cell){at, (size_t)(stop - at)}, name);
  return name->overflowed ? NULL : stop;
}

/* Threads only look names up. A new one's id is for now WHOLE_IDS plus its place in the text. */
__attribute__((noinline)) static const char *take_name(const Batch *b, Piece *piece, const char *at,
                                                       int32_t *id) {
  KeyBuffer name;
  const char *stop = (unsigned)((*at | 32) - 'a') < 26 ? read_name(b, at, &name) : NULL;
  if (!stop)
    return NULL;
  int32_t known = b->table->names ? labels_find(b->table->names, key_of(&name)) : -1;
  *id = known >= 0 ? ID_FIRST_NAME + known : WHOLE_IDS + (int32_t)(at - b->text.text);
  piece->has_new_names |= known < 0;
  return stop;
}

static inline const char *take_id(const Batch *b, Piece *piece, const char *at, int32_t *id) {
  uint64_t whole = 0;
  const char *stop = take_digits(at, piece->end, &whole);
  if (stop == at)
    return take_name(b, piece, at, id);
  *id = (int32_t)whole;
  return stop - at <= 9 && ((*at != '0') | (stop == at + 1)) ? stop : NULL;
}

static inline int32_t *id_of(Entry *entry, int role) {
  return role == COLUMN_STATE    ? &entry->state
         : role == COLUMN_ACTION ? &entry->action
                                 : &entry->next;
}

static inline const char *take_cell(const Batch *b, Piece *piece, int role, const char *at,
                                    Entry *row) {
  if (role <= COLUMN_NEXT)
    return take_id(b, piece, at, id_of(row, role));
  if (role == COLUMN_ROLES)
    return skip_cell(at, b->delimiter);
  at = take_amount(b, at, piece->end, role == COLUMN_REWARD ? &row->reward : &row->probability);
  return role == COLUMN_COUNT && row->probability == 0 ? NULL : at;
}

/* `row` holds the row above, so a cell that repeats needs no reading. */
static inline const char *update_cell(const Batch *b, Piece *piece, int role, const char *at,
                                      Above *above, Entry *row) {
  uint64_t word = 0;
  bool has_word = piece->end - at >= 8;
  if (has_word)
    memcpy(&word, at, sizeof word);
  word = le64toh(word);
  if (has_word && above->mask && (word & above->mask) == above->word)
    return at + above->length;
  const char *stop = take_cell(b, piece, role, at, row);
  above->length = stop ? (int)(stop - at) : 8;
  above->mask = above->length < 8 ? UINT64_MAX >> (56 - 8 * above->length) : 0;
  above->word = word & above->mask;
  return stop;
}

/* Gives the start of the next line, or NULL. */
static inline const char *take_row(const Batch *b, Piece *piece, Above *above, Entry *row) {
  const char *at = piece->at;
  for (int column = 0;; at++) {
    if (!(at = update_cell(b, piece, b->plain->role[column], at, &above[column], row)))
      return NULL;
    if (++column == b->plain->count || *at != b->delimiter) {
      at += *at == '\r';
      return column == b->plain->count && *at == '\n' && row->probability >= 0 ? at + 1 : NULL;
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
  Above above[MOST_PLAIN_COLUMNS] = {0};
  Entry row = {.probability = 1};
  for (const char *next; piece->read < piece->lines; piece->read++, piece->at = next) {
    if (!(next = take_row(b, piece, above, &row)))
      return;
    int64_t place = piece->before + piece->read;
    b->entries[place] = (Entry){.state = row.state,
                                .action = row.action,
                                .next = row.probability == 0 ? row.state : row.next,
                                .line = (uint32_t)(b->first_line + place),
                                .probability = row.probability,
                                .reward = row.reward};
  }
}

/* False when memory runs out. */
static bool add_new_names(const Batch *b, const Piece *piece) {
  KeyBuffer name;
  for (int64_t i = 0; piece->has_new_names && i < piece->read; i++)
    for (int role = COLUMN_STATE; role <= COLUMN_NEXT; role++) {
      int32_t *id = id_of(&b->entries[piece->before + i], role);
      if (*id >= WHOLE_IDS && read_name(b, b->text.text + (*id - WHOLE_IDS), &name) &&
          !table_id(b->table, key_of(&name), id))
        return false;
    }
  return true;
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

Status plain_rows_read(const PlainRows *plain, Records *records, Table *table, Error *error) {
  Entries *entries = &table->entries;
  for (;;) {
    Batch b = {.plain = plain,
               .delimiter = records->delimiter,
               .first_line = records->next_line,
               .table = table};
    TRY(records_ahead(records, &b.text, error));
    int64_t lines = cut(&b, b.text);
    if (lines == 0)
      return STATUS_OK;
    if (!entries_reserve(entries, lines))
      return fail_no_memory(error);
    b.entries = entries->items + entries->count;
    parallel_for(plain->threads, PIECES, read_piece, &b);
    const Piece *last = b.pieces;
    while (last->read == last->lines && last < b.pieces + PIECES - 1)
      last++;
    for (const Piece *piece = b.pieces; piece <= last; piece++)
      if (!add_new_names(&b, piece))
        return fail_no_memory(error);
    entries->count += last->before + last->read;
    records_pass(records, last->at, last->before + last->read);
    if (last->read < last->lines)
      return STATUS_OK;
  }
}
