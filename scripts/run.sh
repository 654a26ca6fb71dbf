#!/usr/bin/env bash
# Installs what is missing, builds, and runs `tare run` with the given arguments.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

build release
install_packages "${tool_packages[@]}" || echo "Going on without revisions, instruction counts or plots." >&2
# The bundled baselines say nothing of how fast another compiler's code should be.
exec build/tare run --same-toolchain "$@"
