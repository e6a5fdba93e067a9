#!/bin/sh
# Usage: dist.sh ARCHIVE
# Packs the source into ARCHIVE, a path that ends in .tar.gz. The same files give the same bytes, whether they
# are in a clone or were unpacked from such an archive.
set -eu

archive=$1
name=$(basename "$archive" .tar.gz)
mkdir -p "$(dirname "$archive")"
trap 'rm -f "$archive.files" "$archive.tar" "$archive.tar.gz"' EXIT

if [ -e .git ]; then
  git ls-files -z >"$archive.files"
  time=$(git log -1 --format=%ct)
else # Leave out what .gitignore names.
  find . \( -path ./build -o -path ./.bench -o -name __pycache__ -o -regex '\./[^/]*\.svg' \) -prune -o \
    -type f -printf '%P\0' >"$archive.files"
  time=$(stat -c %Y Makefile)
fi
LC_ALL=C sort -z -o "$archive.files" "$archive.files"

tar --create --file "$archive.tar" --format=ustar --transform "s,^,$name/," --hard-dereference \
  --mtime "@${SOURCE_DATE_EPOCH:-$time}" --owner=0 --group=0 --numeric-owner --mode=u+rw,go=rX,a-s \
  --null --files-from "$archive.files"
gzip -9 --no-name "$archive.tar"
mv "$archive.tar.gz" "$archive"
echo "Wrote $archive"
