#include "formats/npy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { LONGEST_HEADER = 16384, CHUNK_ITEMS = 16384, LARGE_ARRAY = 64 << 20 };

/* How the file stores a number. */
typedef struct {
  char kind; /* 'f', 'i' or 'u' */
  int size;
  bool swapped; /* its byte order is not this machine's */
} Layout;

static const Layout NATIVE[] = {
    [NPY_INT32] = {'i', 4, false}, [NPY_INT64] = {'i', 8, false}, [NPY_DOUBLE] = {'f', 8, false}};

/* What follows 'key': in the header, which is a Python dictionary, or "" if nothing does. */
static const char *value_of(const char *header, const char *key) {
  const char *at = strstr(header, key);
  return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool parse_layout(const char *descr, Layout *layout) {
  if (!descr[0] || !strchr("<>|=", descr[0]) || !descr[1] || !strchr("fiub", descr[1]) ||
      !descr[2] || !strchr("1248", descr[2]) || (descr[3] != '\'' && descr[3] != '"'))
    return false;
  char foreign = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<';
  *layout = (Layout){descr[1] == 'b' ? 'u' : descr[1], descr[2] - '0', descr[0] == foreign};
  return layout->kind != 'f' || layout->size > 1;
}

static bool parse_shape(const char *text, NpyArray *array) {
  if (*text++ != '(')
    return false;
  array->count = 1;
  for (text += strspn(text, " "); *text != ')'; text += strspn(text, "L, ")) {
    char *end = NULL;
    int64_t length = strtoll(text, &end, 10);
    if (end == text || length < 0 || array->dimensions == NPY_DIMENSIONS ||
        __builtin_mul_overflow(array->count, length, &array->count))
      return false;
    array->shape[array->dimensions++] = length;
    text = end;
  }
  return true;
}

/* Reads the header's text, and takes its bytes off the member's size. */
static Status read_header(Members *members, Member *member, char *header, Error *error) {
  uint8_t start[12] = {0};
  TRY(members_read(members, start, 10, error));
  if (memcmp(start, "\x93NUMPY", 6) != 0 || start[6] < 1 || start[6] > 3)
    return fail(error, "%s is not a NumPy array", member->name);
  int extra = start[6] > 1 ? 2 : 0;
  TRY(members_read(members, start + 10, extra, error));
  int64_t length = start[8] | start[9] << 8 | start[10] << 16 | (int64_t)start[11] << 24;
  if (length >= LONGEST_HEADER)
    return fail(error, "%s has a header that is too long for an array of numbers", member->name);
  TRY(members_read(members, header, length, error));
  header[length] = '\0';
  member->size -= 10 + extra + length;
  return STATUS_OK;
}

static void swap_bytes(uint8_t *items, int64_t count, int size) {
  for (uint8_t *item = items; item < items + count * size; item += size)
    for (int low = 0, high = size - 1; low < high; low++, high--) {
      uint8_t byte = item[low];
      item[low] = item[high];
      item[high] = byte;
    }
}

static double half_to_double(uint16_t half) {
  int exponent = half >> 10 & 31, fraction = half & 1023;
  double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                : exponent     ? ldexp(1024 + fraction, exponent - 25)
                               : ldexp(fraction, -24);
  return half >> 15 ? -size : size;
}

#define WIDEN(kind, type, convert)                                                                 \
  case (kind)*16 + sizeof(type):                                                                   \
    for (int64_t i = 0; i < count; i++)                                                            \
      numbers[i] = convert(((const type *)items)[i]);                                              \
    break

/* Doubles hold every index and count exactly, so all conversions pass through them. */
static void widen(const void *items, int64_t count, Layout layout, double *numbers) {
  switch (layout.kind * 16 + layout.size) {
    WIDEN('i', int8_t, (double));
    WIDEN('i', int16_t, (double));
    WIDEN('i', int32_t, (double));
    WIDEN('i', int64_t, (double));
    WIDEN('u', uint8_t, (double));
    WIDEN('u', uint16_t, (double));
    WIDEN('u', uint32_t, (double));
    WIDEN('u', uint64_t, (double));
    WIDEN('f', uint16_t, half_to_double);
    WIDEN('f', float, (double));
  default:
    memcpy(numbers, items, sizeof(double) * (size_t)count);
  }
}

/* Stores the numbers as integers from item `first` on, and gives how many of them were such. */
static int64_t narrow(const double *numbers, int64_t count, NpyType type, void *items,
                      int64_t first) {
  double limit = type == NPY_INT32 ? 0x1p31 : 0x1p53;
  for (int64_t i = 0; i < count; i++) {
    if (!(fabs(numbers[i]) < limit) || (double)(int64_t)numbers[i] != numbers[i])
      return i;
    if (type == NPY_INT32)
      ((int32_t *)items)[first + i] = (int32_t)numbers[i];
    else
      ((int64_t *)items)[first + i] = (int64_t)numbers[i];
  }
  return count;
}

/* `scratch` has room for two chunks of doubles. */
static Status read_converted(Members *members, const char *name, Layout layout, NpyType type,
                             NpyArray *array, double *scratch, Error *error) {
  for (int64_t first = 0; first < array->count; first += CHUNK_ITEMS) {
    int64_t count = array->count - first < CHUNK_ITEMS ? array->count - first : CHUNK_ITEMS;
    TRY(members_read(members, scratch, count * layout.size, error));
    if (layout.swapped)
      swap_bytes((uint8_t *)scratch, count, layout.size);
    double *numbers = type == NPY_DOUBLE ? (double *)array->items + first : scratch + CHUNK_ITEMS;
    widen(scratch, count, layout, numbers);
    int64_t whole = type == NPY_DOUBLE ? count : narrow(numbers, count, type, array->items, first);
    if (whole < count)
      return fail(error, "%s holds %.17g, which is not a whole number or is too large", name,
                  numbers[whole]);
  }
  return STATUS_OK;
}

static Status read_items(Members *members, const char *name, Layout layout, NpyType type,
                         NpyArray *array, Error *error) {
  Layout wanted = NATIVE[type];
  bool fits = array->count < LARGE_ARRAY || array->count < memory_available() / wanted.size;
  if (!fits || !(array->items = memory_array(array->count, (size_t)wanted.size)))
    return fail_no_memory(error);
  if (layout.kind == wanted.kind && layout.size == wanted.size && !layout.swapped)
    return members_read(members, array->items, array->count * layout.size, error);
  double *scratch = memory_array(2 * CHUNK_ITEMS, sizeof *scratch);
  Status status = scratch ? read_converted(members, name, layout, type, array, scratch, error)
                          : fail_no_memory(error);
  memory_free(scratch);
  return status;
}

Status npy_read(Members *members, Member member, NpyType type, NpyArray *array, Error *error) {
  char header[LONGEST_HEADER];
  *array = (NpyArray){0};
  TRY(read_header(members, &member, header, error));
  Layout layout;
  if (!parse_layout(value_of(header, "descr"), &layout))
    return fail(error,
                "%s is not a plain array of integers, or of floats up to 64 bits; save one "
                "with no objects, text or records",
                member.name);
  if (!parse_shape(value_of(header, "shape"), array))
    return fail(error, "%s has a header with no valid shape", member.name);
  array->fortran_order = value_of(header, "fortran_order")[0] == 'T';
  if (member.size % layout.size != 0 || member.size / layout.size != array->count)
    return fail(error, "it is damaged: %s claims %lld numbers of %d bytes, but holds %lld bytes",
                member.name, (long long)array->count, layout.size, (long long)member.size);
  return read_items(members, member.name, layout, type, array, error);
}
