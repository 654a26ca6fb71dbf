#!/usr/bin/env bash
# Installs the packages that the jobs need. Then builds the driver into build/ or, given a PREFIX,
# installs tare there, without the shipped suites.
set -euo pipefail
prefix=${1:+$(realpath --canonicalize-missing "$1")}
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../scripts/setup.sh"

install_packages "${job_packages[@]}"
if [[ -z $prefix ]]; then
  cmake --preset release --log-level=NOTICE >/dev/null
  exec cmake --build build --target tare --parallel "$(nproc)"
fi

# These are meant for the project that is measured. With -march=native, for one, a cached tare
# would crash on the next runner.
unset CC CXX CFLAGS CXXFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE CMAKE_PREFIX_PATH
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cmake --preset release -B "$folder" -DTARE_SUITES=OFF --log-level=ERROR --no-warn-unused-cli >/dev/null
cmake --build "$folder" --parallel "$(nproc)"
cmake --install "$folder" --prefix "$prefix" >/dev/null
echo "Installed tare as $prefix/bin/tare"
