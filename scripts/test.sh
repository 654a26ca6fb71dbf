#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

fetch_catch2
build test "${test_packages[@]}"
# The tests spend much of their time waiting between launches.
exec ctest --preset test --parallel "$(($(nproc) + 1))" "$@"
