#include "base/hash.h"

#include "base/memory.h"

/* A hash's high bits pick its slot, so growing reads and writes both tables in order. */
bool hash_reserve(HashTable *table, int64_t count) {
  int64_t needed = count + count / 2 + 1;
  if (needed <= table->size)
    return true;
  if (count >= INT32_MAX)
    return false;
  HashTable grown = {.size = 32};
  while (grown.size < needed)
    grown.size *= 2;
  grown.slots = memory_zeros(grown.size, sizeof(Slot));
  if (!grown.slots)
    return false;
  for (int64_t i = 0; i < table->size; i++)
    if (table->slots[i].number)
      hash_insert(&grown, table->slots[i].hash, table->slots[i].number - 1);
  hash_release(table);
  *table = grown;
  return true;
}

void hash_release(HashTable *table) {
  memory_free(table->slots);
  *table = (HashTable){0};
}
