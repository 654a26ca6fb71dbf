#!/usr/bin/env bash
# The first step of both actions: installs the packages that are missing, and works out the paths,
# the job's name and the cache keys for the later steps.
set -euo pipefail
given_prefix=${PREFIX:+$(realpath "$PREFIX")}
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

checksum() { sha256sum | cut -c "1-$1"; }

# Of all that an installation is made from.
installation_key() {
  {
    find CMakeLists.txt cases ci cmake core harness kernels packaging scripts \
      -type f -not -path '*/__pycache__/*' -print0 | LC_ALL=C sort -z | xargs -0 sha256sum
    cat /etc/os-release
    uname -m
    c++ --version
    nvcc --version || true
    dpkg-query -W "${build_packages[@]}" || true
  } 2>/dev/null | checksum 32
}

# Artifacts and paths take few characters. A checksum keeps apart the names that lose some.
plain_name() {
  if [[ $1 =~ ^[A-Za-z0-9._-]{0,64}$ ]]; then
    echo "$1"
  else
    local words
    words=$(printf %s "$1" | LC_ALL=C tr -cs 'A-Za-z0-9._' - | cut -c 1-50)
    words=${words#-}
    echo "${words%-}-$(checksum 6 <<<"$1")"
  fi
}

if [[ -z $given_prefix ]]; then install_packages "${job_packages[@]}"; fi
if ! command -v gh >/dev/null; then install_packages gh || echo "Nothing can be posted without gh."; fi

# Shards measure one thing together, so their matrix does not name them.
if [[ -z $NAME && $MATRIX != null && -z $SHARD ]]; then NAME=$MATRIX; fi
if [[ -z $NAME && -n $SHARD && $(grep -c '^  "' <<<"$MATRIX") -gt 1 ]]; then
  echo "This matrix has more than shards. Give each set of shards, and its last job, a name." >&2
  exit 2
fi
name=$(plain_name "$NAME")
prefix=${given_prefix:-$RUNNER_TEMP/tare.installed}
# An Enterprise Server does not take the artifacts of today's upload-artifact.
artifacts=false
if [[ $GITHUB_SERVER_URL == https://github.com || $GITHUB_SERVER_URL == *.ghe.com ]]; then
  artifacts=true
fi

# CMake finds a package beside each folder on PATH, so this also serves find_package(tare).
# One that is there already stays in its place, or /usr/bin would hide the job's own compiler.
if [[ :$PATH: != *":$prefix/bin:"* ]]; then echo "$prefix/bin" >>"$GITHUB_PATH"; fi
cat >>"$GITHUB_OUTPUT" <<END
name=$name
suffix=${name:+-$name}
out=$RUNNER_TEMP/tare${name:+-$name}
artifacts=$artifacts
prefix=$prefix
prefix-key=tare-installed-$(installation_key)
builds=$RUNNER_TEMP/tare.builds
builds-key=tare-builds-$(echo "$name $GPU $BUILD" | cat - /etc/os-release | checksum 16)-
END
