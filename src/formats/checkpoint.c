#include "formats/checkpoint.h"

#include <errno.h>
#include <string.h>

#include "base/hash.h"
#include "formats/replace.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "checkpoints are little-endian");

#define TITLE "bellman solve 1\n"

typedef struct {
  char title[sizeof TITLE - 1];
  Owner owner;
  int64_t iterations, vectors;
  double moved, below, above;
  uint64_t checksum;
} Header;

typedef struct {
  Header header;
  const Snapshot *snapshot;
} Content;

static uint64_t checksum_of(Header header, const Snapshot *snapshot) {
  header.checksum = 0;
  uint64_t sum = XXH3_64bits(&header, sizeof header);
  for (int64_t state = 0; state < header.owner.states; state++) {
    double entry[1 + MOST_VECTORS] = {snapshot->choice[state]};
    for (int i = 0; i < snapshot->vectors; i++)
      entry[1 + i] = snapshot->vector[i][state];
    sum += XXH3_64bits_withSeed(entry, sizeof entry, (uint64_t)state);
  }
  return sum;
}

static Status write_content(FILE *file, const void *context, Error *error) {
  (void)error;
  const Content *content = context;
  size_t states = (size_t)content->header.owner.states;
  (void)fwrite(&content->header, sizeof content->header, 1, file);
  for (int i = 0; i < content->snapshot->vectors; i++)
    (void)fwrite(content->snapshot->vector[i], sizeof(double), states, file);
  (void)fwrite(content->snapshot->choice, sizeof(int32_t), states, file);
  return STATUS_OK;
}

static Header header_of(Owner owner, const Snapshot *s) {
  Header header = {"", owner, s->iterations, s->vectors, s->moved, s->below, s->above, 0};
  memcpy(header.title, TITLE, sizeof header.title);
  header.checksum = checksum_of(header, s);
  return header;
}

Status checkpoint_write(const char *path, Owner owner, const Snapshot *snapshot, Error *error) {
  Content content = {.snapshot = snapshot};
  if (snapshot)
    content.header = header_of(owner, snapshot);
  else
    remove_unfinished(path);
  Error cause;
  if (replace_file(path, snapshot ? write_content : NULL, &content, &cause) != STATUS_OK)
    return fail(error, "cannot write the checkpoint %.400s: %.400s", path, cause.message);
  return STATUS_OK;
}

static Status refuse(const char *path, const char *reason, Error *error) {
  return fail(error, "the checkpoint %.400s %s; delete it to start afresh", path, reason);
}

static Status fail_reading(const char *path, Error *error) {
  return fail(error, "cannot read the checkpoint %.400s: %s", path, strerror(errno));
}

static Status read_arrays(FILE *file, const char *path, Header header, Pool *pool,
                          Snapshot *snapshot, Error *error) {
  size_t states = (size_t)header.owner.states;
  double *numbers = pool_array(pool, header.vectors * header.owner.states, sizeof *numbers);
  int32_t *choice = pool_array(pool, header.owner.states, sizeof *choice);
  if (pool->failed)
    return fail_no_memory(error);
  *snapshot = (Snapshot){header.iterations, header.moved,        header.below,
                         header.above,      (int)header.vectors, .choice = choice};
  for (int i = 0; i < snapshot->vectors; i++)
    snapshot->vector[i] = numbers + (size_t)i * states;
  size_t count = (size_t)header.vectors * states;
  bool whole = fread(numbers, sizeof *numbers, count, file) == count &&
               fread(choice, sizeof *choice, states, file) == states &&
               checksum_of(header, snapshot) == header.checksum;
  return whole ? STATUS_OK : refuse(path, "is damaged", error);
}

static Status read_content(FILE *file, const char *path, Owner owner, Pool *pool,
                           Snapshot *snapshot, Error *error) {
  Header header = {0};
  size_t got = fread(&header, 1, sizeof header, file);
  if (got == 0)
    return ferror(file) ? fail_reading(path, error) : STATUS_OK;
  if (memcmp(header.title, TITLE, sizeof header.title) != 0)
    return fail(error, "%.400s is not the checkpoint of a solve", path);
  if (got < sizeof header || header.iterations < 1 ||
      (header.vectors != 1 && header.vectors != MOST_VECTORS))
    return refuse(path, "is damaged", error);
  if (header.owner.states != owner.states || header.owner.model != owner.model)
    return refuse(path, "is of a different model", error);
  if (header.owner.settings != owner.settings)
    return refuse(path, "is of this model, but of a solve with different options", error);
  return read_arrays(file, path, header, pool, snapshot, error);
}

Status checkpoint_read(const char *path, Owner owner, Pool *pool, Snapshot *snapshot,
                       Error *error) {
  *snapshot = (Snapshot){0};
  FILE *file = fopen(path, "rbe");
  if (!file)
    return errno == ENOENT ? STATUS_OK : fail_reading(path, error);
  Status status = read_content(file, path, owner, pool, snapshot, error);
  (void)fclose(file);
  return status;
}
