#!/bin/sh
# Usage: installed.sh make|luarocks
# Installs from a copy of the checkout, deletes the copy, and solves a model with each front.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/prefix

mkdir "$scratch/checkout"
tar -c --exclude=./build --exclude=./.git --exclude=./.bench . | tar -x -C "$scratch/checkout"
cd "$scratch/checkout"
case $1 in
make)
  make demo
  make install PREFIX="$prefix"
  make install DESTDIR="$scratch/staged"
  test -x "$scratch/staged/usr/local/bin/bellman"
  make uninstall DESTDIR="$scratch/staged"
  test -z "$(find "$scratch/staged" -type f)"
  ;;
luarocks) luarocks-5.4 make --tree "$prefix" ;;
esac
cd "$scratch"
rm -rf checkout

"$prefix/bin/bellman" solve mars_rover --output rover.csv
test "$(wc -l <rover.csv)" -eq 8
LUA_PATH_5_4="$prefix/share/lua/5.4/?.lua;$prefix/share/lua/5.4/?/init.lua" \
  LUA_CPATH_5_4="$prefix/lib/lua/5.4/?.so" \
  lua5.4 -e 'require("bellman").load("mars_rover"):solve():save "stock.csv"'
cmp rover.csv stock.csv
