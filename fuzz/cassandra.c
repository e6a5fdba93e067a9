/* Cassandra's format. Any error but one of the reader's own is a failure. */
#include "script.h"

/* The limits are lowered so that every input is quick. */
static const char READER[] = "local read = require('bellman.formats.cassandra').read\n"
                             "local grammar = require 'bellman.formats.cassandra.grammar'\n"
                             "grammar.limit, grammar.most_pairs = 500, 500\n"
                             "return function(path)\n"
                             "  local loaded, problem = pcall(read, path, {})\n"
                             "  if not loaded and not problem:find('cannot load ' .. path, 1, "
                             "true) then error(problem) end\n"
                             "end";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *path = fuzz_file(0, data, size);
  fuzz_script(READER, path, strlen(path));
  return 0;
}
