#!/usr/bin/env bash
# A compiler launcher: runs the nvcc command that it is given, and keeps the PTX and the report of
# ptxas in OBJECT.kernels/. The figures are thus those of the very code that ships.
set -euo pipefail

previous=
for word in "$@"; do
  if [[ $previous == -o ]]; then kept=$word.kernels; fi
  previous=$word
done
rm -rf "${kept:?the command has no -o}"
mkdir -p "$kept"

status=0
"$@" --keep --keep-dir "$kept" -Xptxas=-v 2>"$kept/ptxas.log" || status=$?
sed -E '/^ptxas info|bytes stack frame/d' "$kept/ptxas.log" >&2
find "$kept" -type f ! -name '*.ptx' ! -name ptxas.log -delete
exit "$status"
