#!/bin/sh
# The archive's Python, which the user's PYTHONPATH and packages must not reach.
exec "$(dirname "$0")/../../lib/tare/python/bin/python3" -E -s -B "$@"
