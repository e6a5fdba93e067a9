std = "lua54"
max_line_length = 110
include_files = { "**/*.lua", "*.rockspec", ".busted", ".luacheckrc" }
exclude_files = { "build/", ".bench/" }

files["spec"] = { std = "+busted" }
-- Stubs declare functions without bodies.
files["lua/types"] = { unused = false, unused_args = false, ignore = { "241" } }
