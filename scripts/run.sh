#!/usr/bin/env bash
# Installs what is missing, builds, and runs `tare run` with the given arguments.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

build release
exec build/tare run "$@"
