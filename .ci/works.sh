#!/bin/sh
# Usage: works.sh PREFIX
# Uses the copy that is installed there: both fronts, the completion, and the definitions for an editor.
set -eu

prefix=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
PATH=$prefix/bin:$PATH

bellman solve inventory --set capacity=80 --output orders.csv
test "$(wc -l <orders.csv)" -eq 82
LUA_PATH_5_4="$prefix/share/lua/5.4/?.lua;$prefix/share/lua/5.4/?/init.lua" \
  LUA_CPATH_5_4="$prefix/lib/lua/5.4/?.so" \
  lua5.4 -e 'require("bellman").load("inventory", { capacity = 80 }):solve():save "stock.csv"'
cmp orders.csv stock.csv

bellman completion bash >completion.bash
bash -c '. ./completion.bash; complete -p bellman'

bellman editor >.luarc.json
grep -F "\"$prefix/share/lua/5.4\"" .luarc.json
test -f "$prefix/share/lua/5.4/bellman/types/module.lua"
