rockspec_format = "3.0"
package = "bellman"
version = "dev-1"

-- This rockspec builds the checkout that it is in: luarocks-5.4 make
source = { url = "git+file://." }

description = {
  summary = "A solver for Markov decision processes, with a proven bound on every answer",
  license = "MIT",
}

supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5" }

build = {
  type = "make",
  -- `make install` fetches the system's packages first, and then builds.
  build_pass = false,
  variables = {
    CFLAGS = "$(CFLAGS)",
    BUILD = "build/rock",
    LUA = "$(LUA)",
    PREFIX = "$(PREFIX)",
    BINDIR = "$(BINDIR)",
    LUADIR = "$(LUADIR)",
    LIBDIR = "$(LIBDIR)",
  },
  copy_directories = { "docs" },
}
