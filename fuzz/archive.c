/* What Lua makes of an .npz: which arrays it has, what their axes are, a store's words and a
 * result's fields. Any error but one about the file is a failure. */
#include "arrays.h"
#include "script.h"

static const char READER[] =
    "require 'bellman'\n"
    "local read = require('bellman.formats.numpy').read\n"
    "return function(path)\n"
    "  for _, params in ipairs { {}, { discount = 0.5, layout = 'SAS' } } do\n"
    "    local loaded, x = pcall(read, path, params)\n"
    "    if loaded then\n"
    "      tostring(type(x) == 'table' and (x.policy or x.values) or x)\n"
    "    elseif not (x:find('cannot load ' .. path, 1, true) or x:find 'unknown parameter') then\n"
    "      error(x)\n"
    "    end\n"
    "  end\n"
    "end";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *path = fuzz_arrays(data, size);
  fuzz_script(READER, path, strlen(path));
  return 0;
}
