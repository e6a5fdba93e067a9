/* The container of a UMB file: index.json, and arrays in little-endian order. */
#pragma once

#include <yajl/yajl_tree.h>

#include "formats/stream.h"

typedef struct {
  char *name;
  uint8_t *bytes; /* followed by a zero */
  int64_t size;
} UmbMember;

/* Start from {0}. */
typedef struct {
  yajl_val index; /* NULL in a file that is not UMB */
  UmbMember *members;
  int64_t member_count, member_capacity;
} UmbArchive;

typedef enum { UMB_BOOL, UMB_INT, UMB_UINT, UMB_DOUBLE, UMB_RATIONAL } UmbKind;

typedef struct {
  UmbKind kind;
  int64_t bits;
} UmbType;

typedef struct {
  const uint8_t *bytes; /* NULL where the member is absent, and all its values are 0 */
  UmbType type;
} UmbArray;

/* Reads the index alone, if the file has one. */
Status umb_open(const char *path, const Host *host, UmbArchive *archive, Error *error);

/* Reads the arrays that describe the model, its rewards and its labels. Memory is taken as their
 * bytes arrive. */
Status umb_load(const char *path, const Host *host, UmbArchive *archive, Error *error);

void umb_release(UmbArchive *archive);

/* A field of an object, or NULL if either is missing or of another type. */
yajl_val umb_field(yajl_val object, const char *key, yajl_type type);

/* The type that a field of an object describes. */
Status umb_type(yajl_val object, const char *key, UmbType *type, Error *error);

/* Finds a member, which must hold just `count` values. */
Status umb_array(const UmbArchive *archive, const char *name, UmbType type, int64_t count,
                 UmbArray *array, Error *error);

/* Gives back the memory of the first `count` values, which must not be read again. */
void umb_discard(UmbArray array, int64_t count);

/* For an array of any type. A fraction over 0 is not finite. */
double umb_number(UmbArray array, int64_t index);

/* For an array of UMB_UINT. */
uint64_t umb_unsigned(UmbArray array, int64_t index);
