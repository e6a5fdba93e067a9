#include "formats/replace.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Status fail_system(Error *error) {
  return fail(error, "%s", strerror(errno ? errno : EIO));
}

static bool name_beside(const char *target, int attempt, char name[static PATH_MAX]) {
  return snprintf(name, PATH_MAX, "%s.part%d", target, attempt) < PATH_MAX;
}

void remove_unfinished(const char *path) {
  char resolved[PATH_MAX], name[PATH_MAX];
  if (name_beside(realpath(path, resolved) ? resolved : path, 0, name))
    unlink(name);
}

/* Creates a file beside the target, under a name not yet in use. */
static FILE *create_beside(const char *target, char name[static PATH_MAX]) {
  for (int attempt = 0;; attempt++) {
    if (!name_beside(target, attempt, name)) {
      errno = ENAMETOOLONG;
      return NULL;
    }
    FILE *file = fopen(name, "wbxe");
    if (file || errno != EEXIST)
      return file;
  }
}

/* The data must be on the disk before a rename makes it the only copy. */
static Status write_and_close(FILE *file, FileWriter write, const void *context, Error *error) {
  char buffer[1 << 16];
  (void)setvbuf(file, buffer, _IOFBF, sizeof buffer);
  __fsetlocking(file, FSETLOCKING_BYCALLER);
  Status status = write ? write(file, context, error) : STATUS_OK;
  if (ferror(file) || (status == STATUS_OK && (fflush(file) != 0 || fsync(fileno(file)) != 0)))
    status = fail_system(error);
  if (fclose(file) != 0 && status == STATUS_OK)
    status = fail_system(error);
  return status;
}

Status replace_file(const char *path, FileWriter write, const void *context, Error *error) {
  char resolved[PATH_MAX], temporary[PATH_MAX];
  const char *target = realpath(path, resolved) ? resolved : path;
  struct stat old;
  bool exists = stat(target, &old) == 0;
  if (exists && !S_ISREG(old.st_mode))
    return fail(error, "it is not a regular file");
  FILE *file = exists && access(target, W_OK) != 0 ? NULL : create_beside(target, temporary);
  if (!file)
    return fail_system(error);
  if (exists)
    fchmod(fileno(file), old.st_mode & ACCESSPERMS);
  Status status = write_and_close(file, write, context, error);
  if (status == STATUS_OK && write && rename(temporary, target) != 0)
    status = fail_system(error);
  if (status != STATUS_OK || !write)
    unlink(temporary);
  return status;
}
