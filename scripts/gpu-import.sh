#!/usr/bin/env bash
# Brings the baseline that the GPU bundle measured into this checkout's baselines/gpu/. It replaces
# only the file of the same machine class.
#
#   scripts/gpu-import.sh tare-gpu-results.tar.gz
set -euo pipefail

refuse() { echo "$1" >&2 && exit 2; }

if (($# != 1)); then refuse "usage: $0 tare-gpu-results.tar.gz"; fi
archive=$(realpath -m -- "$1")
folder=$(realpath -m "$(dirname "$0")/../baselines/gpu")
members=$(tar -tf "$archive") || refuse "$1 is not a whole archive"
names=$(sed -nE 's|^tare-gpu-results/baselines/gpu/([a-z0-9_-]+\.json)$|\1|p' <<<"$members")
if [[ -z $names ]]; then
  tar -xOf "$archive" tare-gpu-results/summary.txt >&2 || refuse "$1 is not from the bundle's run.sh"
  refuse "$1 holds no baseline; its summary is above"
fi

mkdir -p "$folder"
for name in $names; do
  text=$(tar -xOf "$archive" "tare-gpu-results/baselines/gpu/$name")
  if [[ $text != *'"cases"'* ]]; then refuse "$name in $1 is no baseline"; fi
  printf '%s\n' "$text" >"$folder/.$name"
  mv "$folder/.$name" "$folder/$name"
  echo "Wrote baselines/gpu/$name"
done
