#include "base/memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/allowance.h"

/* Fresh huge pages cost an eighth as much to touch, but malloc often has small ones to reuse. */
enum { HUGE_PAGE = 2 << 20, SMALL_POOL = 1 << 20, CACHE_LINE = 64, MALLOC_OVERHEAD = 64 };
enum { SMALL_PAGE = 4096, LEAST_WEIGHTY = 64 << 10 };

struct PoolBlock {
  struct PoolBlock *previous;
  size_t mapped_bytes; /* 0 for a block from malloc */
  max_align_t items[];
};

/* The bytes in an array, at least 1, or 0 where no such array can exist. */
static size_t byte_count(int64_t count, size_t size) {
  ptrdiff_t bytes = 0;
  if (count < 0 || __builtin_mul_overflow(count, size, &bytes))
    return 0;
  return bytes > 0 ? (size_t)bytes : 1;
}

static size_t rounded_up(size_t bytes, size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

static bool is_weighty(size_t bytes) {
  return bytes >= LEAST_WEIGHTY && share_of_memory_limit((int64_t)bytes) > 1.0 / 256;
}

/* Whether the system would let so many more bytes be filled. Few are not worth asking about. */
static bool may_fill(size_t bytes) {
  return (bytes < HUGE_PAGE && !is_weighty(bytes)) || !passes_memory_limit((int64_t)bytes);
}

/* A control group counts only the pages that are touched. So a weighty block is touched at once, or
 * the same room would be promised to the next. */
static void *claimed(void *block, size_t bytes) {
  volatile char *pages = block;
  for (size_t at = block && is_weighty(bytes) ? 0 : bytes; at < bytes; at += SMALL_PAGE)
    pages[at] = 0;
  return block;
}

/* The advice covers the block's whole mapping, or realloc could no longer move it in one piece. */
static void *with_huge_pages(void *block, size_t bytes) {
  if (block && bytes >= HUGE_PAGE) {
    size_t offset = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - offset, malloc_usable_size(block) + offset, MADV_HUGEPAGE);
  }
  return block;
}

void *memory_array(int64_t count, size_t size) {
  size_t bytes = byte_count(count, size);
  return bytes && may_fill(bytes) ? claimed(with_huge_pages(malloc(bytes), bytes), bytes) : NULL;
}

void *memory_zeros(int64_t count, size_t size) {
  size_t bytes = byte_count(count, size);
  return bytes && may_fill(bytes) ? claimed(with_huge_pages(calloc(bytes, 1), bytes), bytes) : NULL;
}

void *memory_copy(const void *source, int64_t count, size_t size) {
  void *copy = memory_array(count, size);
  if (copy && count > 0)
    memcpy(copy, source, (size_t)count * size);
  return copy;
}

bool memory_resize(void *address, int64_t count, size_t size) {
  void *array = NULL;
  memcpy(&array, address, sizeof array);
  size_t bytes = byte_count(count, size);
  size_t held = malloc_usable_size(array);
  bool allowed = bytes && (bytes <= held || may_fill(bytes - held));
  array = allowed ? with_huge_pages(realloc(array, bytes), bytes) : NULL;
  if (array)
    memcpy(address, &array, sizeof array);
  return array != NULL;
}

bool memory_reserve(void *address, int64_t *capacity, int64_t count, size_t size) {
  if (count <= *capacity)
    return true;
  int64_t roomy = count + count / 2 + 16;
  size_t bytes = byte_count(roomy, size);
  if (bytes >= HUGE_PAGE) /* Linux keeps huge pages whole as they move only in a mapping of them */
    bytes = rounded_up(bytes + MALLOC_OVERHEAD, HUGE_PAGE) - MALLOC_OVERHEAD;
  if (bytes == 0 || !memory_resize(address, (int64_t)bytes, 1))
    return false;
  *capacity = roomy;
  return true;
}

void memory_free(void *array) {
  free(array);
}

bool memory_has_room(int64_t bytes) {
  void *volatile trial = memory_array(bytes, 1);
  bool has_room = trial != NULL;
  free(trial);
  return has_room;
}

void memory_free_large(void *array) {
  if (array)
    (void)memory_resize(&array, 1, 1);
  free(array);
}

void memory_trim(int64_t bytes) {
  if (bytes >= HUGE_PAGE)
    malloc_trim(0);
}

/* It stops at the end of a huge page, so that only the one with the array's head is ever split. */
void memory_discard(const void *array, int64_t bytes) {
  uintptr_t start = (uintptr_t)array, first = rounded_up(start, (size_t)sysconf(_SC_PAGESIZE));
  uintptr_t end = (start + (uintptr_t)bytes) / HUGE_PAGE * HUGE_PAGE;
  if (array && bytes >= HUGE_PAGE / 2 && end > first)
    madvise((char *)array + (first - start), end - first, MADV_DONTNEED);
}

/* Whole huge pages of zeros. */
static struct PoolBlock *map_block(size_t bytes) {
  if (!may_fill(bytes))
    return NULL;
  char *start =
      mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return NULL;
  size_t skipped = rounded_up((uintptr_t)start, HUGE_PAGE) - (uintptr_t)start;
  if (skipped > 0)
    munmap(start, skipped);
  munmap(start + skipped + bytes, HUGE_PAGE - skipped);
  madvise(start + skipped, bytes, MADV_HUGEPAGE);
  return claimed(start + skipped, bytes);
}

static bool adopt(Pool *pool, struct PoolBlock *block, size_t mapped_bytes) {
  pool->failed |= !block;
  if (block) {
    *block = (struct PoolBlock){pool->last, mapped_bytes};
    pool->last = block;
  }
  return block != NULL;
}

static void *take_from_huge_pages(Pool *pool, size_t bytes) {
  bytes = rounded_up(bytes, CACHE_LINE);
  if (bytes <= pool->spare_bytes) {
    pool->spare += bytes;
    pool->spare_bytes -= bytes;
    return pool->spare - bytes;
  }
  size_t mapped = rounded_up(CACHE_LINE + bytes, HUGE_PAGE);
  if (!adopt(pool, map_block(mapped), mapped))
    return NULL;
  char *items = (char *)pool->last + CACHE_LINE;
  if (mapped - CACHE_LINE - bytes > pool->spare_bytes) {
    pool->spare = items + bytes;
    pool->spare_bytes = mapped - CACHE_LINE - bytes;
  }
  return items;
}

static void *pool_take(Pool *pool, size_t bytes, void *(*allocate)(int64_t, size_t)) {
  pool->taken += bytes;
  if (bytes > 0 && pool->taken > SMALL_POOL)
    return take_from_huge_pages(pool, bytes);
  struct PoolBlock *block = bytes ? allocate(1, sizeof *block + bytes) : NULL;
  return adopt(pool, block, 0) ? block->items : NULL;
}

void *pool_array(Pool *pool, int64_t count, size_t size) {
  return pool_take(pool, byte_count(count, size), memory_array);
}

void *pool_zeros(Pool *pool, int64_t count, size_t size) {
  return pool_take(pool, byte_count(count, size), memory_zeros);
}

void pool_release(Pool *pool) {
  for (struct PoolBlock *block = pool->last, *previous = NULL; block; block = previous) {
    previous = block->previous;
    if (block->mapped_bytes > 0)
      munmap(block, block->mapped_bytes);
    else
      memory_free(block);
  }
  *pool = (Pool){0};
}
