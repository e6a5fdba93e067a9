#!/bin/sh
# Usage: installed.sh make|rock RELEASE
# Installs from the archive or from the source rock into a scratch prefix, and uses that copy with no source
# left. RELEASE is the absolute path of the archive without its .tar.gz.
set -eu
unset MAKEFLAGS MAKELEVEL

here=$(realpath "$(dirname "$0")")
release=$2
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/prefix
cd "$scratch"

install_archive() {
  tar -xf "$release.tar.gz"
  cd bellman-*
  make demo
  make dist
  cmp "$release.tar.gz" build/dist/*.tar.gz
  make install PREFIX="$prefix"
  make install DESTDIR="$scratch/staged"
  test -x "$scratch/staged/usr/local/bin/bellman"
  make uninstall DESTDIR="$scratch/staged"
  test -z "$(find "$scratch/staged" -type f)"
  cd ..
  rm -r bellman-*
  mandoc -T lint "$prefix/share/man/man1/bellman.1"
  "$prefix/bin/bellman" "$prefix/share/doc/bellman/scripts/policy_iteration.lua" >/dev/null
}

# Each line that ends in "wrong" must draw a warning, and no other line of this script or of the tutorial.
check_editor() {
  mkdir project
  "$prefix/bin/bellman" editor >project/.luarc.json
  # shellcheck disable=SC2016 # The backquotes are Markdown's.
  sed -n '/^```lua/,/^```$/{/^```/!p}' "$here/../docs/tutorial.md" >project/tutorial.lua
  cat >project/user.lua <<'END'
local bellman = require "bellman"
local model = bellman.mdp {
  discount = "high", -- wrong
  objective = "least", -- wrong
  states = 3,
  transition = function(s, _, to) to(s, "half") end, -- wrong
}
print(model:solve().values, model.state_count, bellman.distributions.poisson(2))
print(model:solve().valuse) -- wrong
print(bellman.load("queue"):solv()) -- wrong
print(bellman.mpd) -- wrong
END
  grep -n 'wrong$' project/user.lua | sed 's/:.*//; s/^/user.lua:/' | sort >expected
  lua-language-server --check=project --checklevel=Warning --logpath="$scratch/log" --metapath="$scratch/meta" |
    grep -aoE '(user|tutorial)\.lua:[0-9]+' | sort -u | diff expected -
}

case $1 in
make) install_archive ;;
rock) luarocks-5.4 install --tree "$prefix" "$release"-*.src.rock ;;
esac
sh "$here/works.sh" "$prefix"
check_editor
