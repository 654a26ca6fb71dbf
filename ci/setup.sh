#!/usr/bin/env bash
# Installs what the jobs need and is missing, and builds the driver.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../scripts/setup.sh"

install_packages "${build_packages[@]}" git python3 python3-matplotlib binutils valgrind
cmake --preset release --log-level=NOTICE >/dev/null
cmake --build build --target tare --parallel "$(nproc)"
