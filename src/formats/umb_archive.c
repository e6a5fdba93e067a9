#include "formats/umb_archive.h"

#include <endian.h>
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "formats/explicit.h"

enum {
  BLOCK = 1 << 20,
  LARGEST_INDEX = 4 << 20,
  DEEPEST_INDEX = 32,
  MOST_MEMBERS = 4 * MOST_QUANTITIES,
  WIDEST_FRACTION = 16384, /* bits; a long double holds either half */
};

void umb_release(UmbArchive *archive) {
  for (int64_t i = 0; i < archive->member_count; i++) {
    memory_free(archive->members[i].name);
    memory_free_large(archive->members[i].bytes);
  }
  memory_free(archive->members);
  yajl_tree_free(archive->index);
}

static Status read_bytes(Stream *stream, int64_t most, UmbMember *member, Error *error) {
  for (int64_t capacity = 0, got = 1; got > 0; member->size += got) {
    if (member->size > most)
      return fail(error, "%.200s is larger than the limit of %" PRId64 " bytes", member->name,
                  most);
    int64_t part = member->size < BLOCK ? member->size + 512 : BLOCK;
    if (!memory_reserve(&member->bytes, &capacity, member->size + part + 1, 1))
      return fail_no_memory(error);
    TRY(stream_read(stream, member->bytes + member->size, part, &got, error));
    member->bytes[member->size + got] = 0;
  }
  return STATUS_OK;
}

static Status keep_member(Stream *stream, StreamMember found, int64_t most, UmbArchive *a,
                          Error *error) {
  if (a->member_count == MOST_MEMBERS)
    return fail(error, "it has more than the limit of %d members", MOST_MEMBERS);
  if (!memory_reserve(&a->members, &a->member_capacity, a->member_count + 1, sizeof(UmbMember)))
    return fail_no_memory(error);
  UmbMember *member = &a->members[a->member_count++];
  *member = (UmbMember){.name = memory_copy(found.name, (int64_t)strlen(found.name) + 1, 1)};
  return member->name ? read_bytes(stream, most, member, error) : fail_no_memory(error);
}

/* yajl frees a tree by recursion. It also accepts comments, which could hide a bracket here. */
static bool is_shallow(const char *json) {
  bool quoted = false;
  for (int depth = 0; *json; json++) {
    if (quoted && *json == '\\' && json[1])
      json++;
    else if (*json == '"')
      quoted = !quoted;
    else if (!quoted)
      depth += (*json == '[' || *json == '{') - (*json == ']' || *json == '}');
    if (depth > DEEPEST_INDEX || (!quoted && *json == '/'))
      return false;
  }
  return true;
}

static Status parse_index(const char *json, UmbArchive *archive, Error *error) {
  char cause[200] = "";
  if (!is_shallow(json))
    return fail(error, "index.json is not plain JSON, at most %d levels deep", DEEPEST_INDEX);
  if (!(archive->index = yajl_tree_parse(json, cause, sizeof cause)))
    return fail(error, "index.json is not JSON (%.*s)", (int)strcspn(cause, "\n"), cause);
  return STATUS_OK;
}

static Status find_index(Stream *stream, UmbArchive *archive, Error *error) {
  StreamMember member;
  do
    TRY(stream_next(stream, &member, error));
  while (member.name && *member.name && strcmp(member.name, "index.json") != 0);
  if (!member.name || !*member.name)
    return STATUS_OK;
  TRY(keep_member(stream, member, LARGEST_INDEX, archive, error));
  return parse_index((const char *)archive->members[0].bytes, archive, error);
}

static bool is_needed(const char *name) {
  static const char *const beginnings[] = {
      "state-",          "choice-", "branch-", "actions/choices/", "annotations/rewards/",
      "annotations/aps/"};
  for (size_t i = 0; i < sizeof beginnings / sizeof *beginnings; i++)
    if (strncmp(name, beginnings[i], strlen(beginnings[i])) == 0)
      return true;
  return false;
}

static Status load_arrays(Stream *stream, UmbArchive *archive, Error *error) {
  for (StreamMember member;;) {
    TRY(stream_next(stream, &member, error));
    if (!member.name)
      return STATUS_OK;
    if (!is_needed(member.name))
      continue;
    TRY(check_room(member.size, error));
    TRY(keep_member(stream, member, member.size < 0 ? MOST_BRANCHES : member.size, archive, error));
  }
}

static Status pass_over(const char *path, const Host *host, UmbArchive *archive, Error *error,
                        Status (*read)(Stream *, UmbArchive *, Error *)) {
  Stream *stream = NULL;
  Status status = stream_open(path, host, &stream, error);
  if (status == STATUS_OK)
    status = read(stream, archive, error);
  stream_close(stream);
  return status;
}

Status umb_open(const char *path, const Host *host, UmbArchive *archive, Error *error) {
  return pass_over(path, host, archive, error, find_index);
}

Status umb_load(const char *path, const Host *host, UmbArchive *archive, Error *error) {
  return pass_over(path, host, archive, error, load_arrays);
}

yajl_val umb_field(yajl_val object, const char *key, yajl_type type) {
  return yajl_tree_get(object, (const char *[]){key, NULL}, type);
}

Status umb_type(yajl_val object, const char *key, UmbType *type, Error *error) {
  static const char *const names[] = {"bool", "int", "uint", "double", "rational"};
  static const int sizes[] = {1, 64, 64, 64, 128};
  yajl_val described = umb_field(object, key, yajl_t_object);
  yajl_val name = umb_field(described, "type", yajl_t_string);
  yajl_val size = umb_field(described, "size", yajl_t_number);
  if (name && strstr(name->u.string, "interval"))
    return fail(error, NO_INTERVALS);
  for (UmbKind kind = UMB_BOOL; name && kind <= UMB_RATIONAL; kind++) {
    int64_t bits = YAJL_IS_INTEGER(size) ? size->u.number.i : sizes[kind];
    *type = (UmbType){kind, bits};
    bool is_wide = kind == UMB_RATIONAL && bits > 0 && bits <= WIDEST_FRACTION && bits % 128 == 0;
    if (strcmp(name->u.string, names[kind]) == 0 && (bits == sizes[kind] || is_wide))
      return STATUS_OK;
  }
  return fail(error, "in index.json, \"%s\" is missing or is no type of number that Bellman reads",
              key);
}

Status umb_array(const UmbArchive *archive, const char *name, UmbType type, int64_t count,
                 UmbArray *array, Error *error) {
  int64_t size = type.kind == UMB_BOOL ? (count + 63) / 64 * 8 : count * (type.bits / 8);
  *array = (UmbArray){NULL, type};
  for (int64_t i = 0; i < archive->member_count; i++) {
    const UmbMember *member = &archive->members[i];
    if (strcmp(member->name, name) != 0)
      continue;
    if (member->size != size)
      return fail(error, "%.200s has %" PRId64 " bytes, but the counts call for %" PRId64, name,
                  member->size, size);
    array->bytes = member->bytes;
  }
  return STATUS_OK;
}

void umb_discard(UmbArray array, int64_t count) {
  memory_discard(array.bytes, count * array.type.bits / 8);
}

static uint64_t load(const uint8_t *bytes, size_t size) {
  uint64_t word = 0;
  memcpy(&word, bytes, size);
  return le64toh(word);
}

uint64_t umb_unsigned(UmbArray array, int64_t index) {
  if (!array.bytes)
    return 0;
  return array.type.bits == 32 ? load(array.bytes + 4 * index, 4)
                               : load(array.bytes + 8 * index, 8);
}

/* A negative number is the complement of its bits, plus 1, negated. */
static long double wide_integer(const uint8_t *bytes, int64_t size, bool is_signed) {
  uint64_t flip = is_signed && bytes[size - 1] >= 128 ? UINT64_MAX : 0;
  long double value = 0;
  for (int64_t at = size - 8; at >= 0; at -= 8)
    value = value * 0x1p64L + (long double)(load(bytes + at, 8) ^ flip);
  return flip ? -(value + 1) : value;
}

double umb_number(UmbArray array, int64_t index) {
  if (!array.bytes)
    return 0;
  if (array.type.kind == UMB_BOOL)
    return array.bytes[index / 8] >> (index % 8) & 1;
  int64_t size = array.type.bits / 8, half = size / 2;
  const uint8_t *at = array.bytes + size * index;
  if (array.type.kind == UMB_RATIONAL)
    return (double)(wide_integer(at, half, true) / wide_integer(at + half, half, false));
  if (array.type.kind != UMB_DOUBLE)
    return (double)wide_integer(at, size, array.type.kind == UMB_INT);
  uint64_t bits = load(at, 8);
  double number = 0;
  memcpy(&number, &bits, sizeof number);
  return number;
}
