#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>

#include "base/memory.h"
#include "formats/label_sets.h"
#include "formats/store_layout.h"

enum { PART_BYTES = 32 << 20, ROUND = 16 << 20 };

typedef struct {
  const Model *model;
  const Host *host;
  StoreOptions options;
  struct archive *archive;
  struct archive_entry *entry;
  int parts;
  Cut *cuts;
  uint8_t *holds;
  Labels *measures;
  Error *error;
} Writer;

static Status fail_archive(const Writer *w) {
  const char *cause = archive_error_string(w->archive);
  return fail(w->error, "%s", cause ? cause : "the archive cannot be written");
}

static Status put_bytes(const Writer *w, const char *bytes, int64_t size) {
  for (int64_t done = 0; done < size; done += ROUND) {
    if (host_interrupted(w->host))
      return fail_interrupted(w->error);
    int64_t part = size - done < ROUND ? size - done : ROUND;
    if (archive_write_data(w->archive, bytes + done, (size_t)part) != part)
      return fail_archive(w);
  }
  return STATUS_OK;
}

/* Nothing in an entry depends on the time, so the same model gives the same bytes. */
static Status put_array(const Writer *w, const char *name, NpyType type, const void *items,
                        int64_t count) {
  char path[96], header[NPY_HEADER_SIZE];
  (void)snprintf(path, sizeof path, "%s.npy", name);
  npy_make_header(type, count, header);
  archive_entry_set_pathname(w->entry, path);
  archive_entry_set_mode(w->entry, AE_IFREG | 0644);
  archive_entry_set_size(w->entry, NPY_HEADER_SIZE + count * npy_size(type));
  if (archive_write_header(w->archive, w->entry) != ARCHIVE_OK)
    return fail_archive(w);
  TRY(put_bytes(w, header, NPY_HEADER_SIZE));
  return put_bytes(w, items, count * npy_size(type));
}

static Status put_labels(const Writer *w, const char *name, const Labels *labels) {
  char *text = NULL;
  size_t size = 0;
  FILE *file = open_memstream(&text, &size);
  if (file && labels)
    write_label_set(file, labels);
  bool written = file && !ferror(file);
  written = file && fclose(file) == 0 && written;
  Status status =
      written ? put_array(w, name, NPY_BYTE, text, (int64_t)size) : fail_no_memory(w->error);
  free(text);
  return status;
}

/* The rows that are needed by the pairs before `end`, given those by the pairs before `first`. */
static int64_t rows_needed(const int32_t *row_of, int64_t first, int64_t end, int64_t needed) {
  for (int64_t pair = first; pair < end; pair++)
    needed = row_of[pair] >= needed ? row_of[pair] + 1 : needed;
  return needed;
}

/* A row goes with the first part that uses it, and the last part takes any that none does. */
static Cut cut_at(const Model *model, int64_t state, const Cut *before) {
  const Transitions *t = model->transitions;
  const Outcomes *o = model->outcomes;
  int64_t first = before->at[BY_PAIR], pair = t->first_pair[state];
  int64_t row = state == t->states ? t->rows.count
                : t->row_of        ? rows_needed(t->row_of, first, pair, before->at[BY_ROW])
                                   : pair;
  int64_t outcome_row = !o ? 0
                        : state == t->states
                            ? o->rows.count
                            : rows_needed(o->row_of, first, pair, before->at[BY_OUTCOME_ROW]);
  return (Cut){
      {state, pair, row, t->rows.first[row], outcome_row, o ? o->rows.first[outcome_row] : 0}};
}

static char *items_of(StoreArray array) {
  char *items = NULL;
  if (array.address)
    memcpy(&items, array.address, sizeof items);
  return items && array.ends ? items + sizeof(int64_t) : items;
}

static bool prepare(Writer *w) {
  const Model *model = w->model;
  const Transitions *t = model->transitions;
  int64_t parts =
      w->parts ? w->parts : 1 + (12 * t->rows.first[t->rows.count] + 20 * t->pairs) / PART_BYTES;
  parts = parts < t->states ? parts : t->states;
  w->parts = (int)(parts < MOST_PARTS ? parts : MOST_PARTS);
  w->cuts = memory_zeros(w->parts + 1, sizeof *w->cuts);
  w->holds = memory_array(store_array_count(model), 1);
  w->measures = labels_new();
  if (!w->cuts || !w->holds || !w->measures)
    return false;
  for (int part = 1; part <= w->parts; part++)
    w->cuts[part] = cut_at(model, (int64_t)t->states * part / w->parts, &w->cuts[part - 1]);
  for (int64_t number = 0; number < store_array_count(model); number++)
    w->holds[number] = items_of(store_array(model, number)) != NULL;
  return (w->archive = archive_write_new()) && (w->entry = archive_entry_new());
}

static Status name_measures(const Writer *w) {
  for (int32_t i = 0; i < w->model->measure_count; i++) {
    KeyBuffer name;
    key_clear(&name);
    key_put_string(&name, w->model->measures[i].name, strlen(w->model->measures[i].name));
    if (name.overflowed)
      return fail(w->error, "the name of a measure is longer than the limit of 16 kB");
    if (labels_intern(w->measures, key_of(&name)) < 0)
      return fail_no_memory(w->error);
  }
  return STATUS_OK;
}

static Status put_front(const Writer *w) {
  const Model *model = w->model;
  TRY(put_array(w, "bellman", NPY_INT64, &(int64_t){STORE_VERSION}, 1));
  if (w->options.words_size > 0)
    TRY(put_array(w, "words", NPY_BYTE, w->options.words, (int64_t)w->options.words_size));
  TRY(put_array(w, "parts", NPY_INT64, w->cuts, (w->parts + 1) * (int64_t)UNITS));
  TRY(put_labels(w, "states", model->names->states));
  TRY(put_labels(w, "actions", model->names->actions));
  TRY(name_measures(w));
  TRY(put_labels(w, "measures", w->measures));
  TRY(put_array(w, "holds", NPY_BYTE, w->holds, store_array_count(model)));
  TRY(put_array(w, "discount", NPY_DOUBLE, &model->discount, 1));
  TRY(put_array(w, "minimise", NPY_DOUBLE, &(double){model->minimise}, 1));
  TRY(put_array(w, "discount_rate", NPY_DOUBLE,
                &(double){model->continuous ? model->discount_rate : -1}, 1));
  TRY(put_array(w, "start", NPY_INT32, model->start.state, model->start.count));
  return put_array(w, "start_probability", NPY_DOUBLE, model->start.probability,
                   model->start.count);
}

static Status put_parts(const Writer *w, StoreArray array) {
  for (int part = 0; part < w->parts; part++) {
    char name[80];
    (void)snprintf(name, sizeof name, "%s/%d", array.name, part);
    int64_t first = w->cuts[part].at[array.unit], end = w->cuts[part + 1].at[array.unit];
    TRY(put_array(w, name, array.type, items_of(array) + first * npy_size(array.type),
                  end - first));
  }
  return STATUS_OK;
}

static Status write_model(Writer *w, FILE *file) {
  if (!prepare(w))
    return fail_no_memory(w->error);
  if (archive_write_set_format_zip(w->archive) != ARCHIVE_OK ||
      archive_write_zip_set_compression_store(w->archive) != ARCHIVE_OK ||
      archive_write_set_bytes_per_block(w->archive, 0) != ARCHIVE_OK ||
      archive_write_open_FILE(w->archive, file) != ARCHIVE_OK)
    return fail_archive(w);
  TRY(put_front(w));
  for (int64_t number = 0; number < store_array_count(w->model); number++)
    if (w->holds[number])
      TRY(put_parts(w, store_array(w->model, number)));
  return archive_write_close(w->archive) == ARCHIVE_OK ? STATUS_OK : fail_archive(w);
}

Status store_write(FILE *file, const Model *model, StoreOptions options, const Host *host,
                   Error *error) {
  Writer writer = {model, host, options, .parts = options.parts, .error = error};
  Status status = write_model(&writer, file);
  archive_write_free(writer.archive);
  if (writer.entry)
    archive_entry_free(writer.entry);
  labels_release(writer.measures);
  memory_free(writer.cuts);
  memory_free(writer.holds);
  return status;
}
