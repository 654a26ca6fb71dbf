#!/usr/bin/env bash
# Leaves in BUILDS only what a later job can use: the builds of BASE, and of the base of each
# comparison under OUT. Gives the cache a key that changes with them, since a key is written once.
set -euo pipefail
shopt -s nullglob

wanted="$BASE $(grep -rhs --include='*.json' -m 1 '"base_commit"' "$OUT" || true)"
for build in "$BUILDS"/*; do
  name=${build##*/}
  if [[ $wanted != *"${name:0:40}"* || ! -e $build/inputs ]]; then rm -rf "$build"; fi
done
records=("$BUILDS"/*/inputs)
if ((${#records[@]} != 0)); then
  echo "key=$KEY$(sha256sum "${records[@]}" | sha256sum | cut -c 1-32)" >>"$GITHUB_OUTPUT"
fi
