#!/bin/sh
# Starts a CI job with the archive's Python, or the one beside the wheel, or the one on PATH.
bin=$(dirname "$(readlink -f "$0")")
for python in "$bin/@data@/python" "$bin/python3" python3; do
  if [ -x "$python" ]; then break; fi
done
exec "$python" "$bin/@data@/ci/@script@.py" "$@"
