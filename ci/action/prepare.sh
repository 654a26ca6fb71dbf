#!/usr/bin/env bash
# The first step of both actions: gets tare from a release, or else the packages to build it. It
# works out the paths, the job's name and the cache keys for the later steps.
set -euo pipefail
given_prefix=${PREFIX:+$(realpath "$PREFIX")}
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

checksum() { sha256sum | cut -c "1-$1"; }

sources=$(sources_checksum)

# Of all that a build of tare depends on.
installation_key() {
  {
    echo "$sources"
    cat /etc/os-release
    uname -m
    c++ --version
    nvcc --version || true
    dpkg-query -W "${build_packages[@]}" || true
  } 2>/dev/null | checksum 32
}

# unpack_release PREFIX succeeds only for an archive that was made from these very sources.
unpack_release() {
  local tag version
  version=$(sed -n 's/^project(tare VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
  for tag in edge "v$version"; do
    rm -rf "$1" && mkdir "$1"
    if GH_ENTERPRISE_TOKEN=$GH_TOKEN gh release download "$tag" --repo "${GITHUB_SERVER_URL#*://}/$SOURCE" \
      --pattern "tare-linux-$(uname -m).tar.gz" --output - | tar -xz -C "$1" --strip-components 1 &&
      [[ $(<"$1/share/tare/sources") == "$sources" ]] && "$1/bin/tare" --version; then
      return
    fi
  done 2>/dev/null
  rm -rf "$1"
  echo "No release of $SOURCE has an archive of this commit, so tare is built or taken from the cache."
  return 1
}

# install_commands COMMAND:PACKAGE... needs no apt on a runner that has them all.
install_commands() {
  local pair missing=()
  for pair in "$@"; do command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}"); done
  if ((${#missing[@]} != 0)); then install_packages "${missing[@]}" ca-certificates; fi
}

# CMake finds a package beside each folder on PATH, so this also serves find_package.
# One that is there already stays in its place, or /usr/bin would hide the job's own compiler.
add_to_path() { if [[ :$PATH: != *":$1/bin:"* ]]; then echo "$1/bin" >>"$GITHUB_PATH"; fi; }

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

install_commands gh:gh || echo "Nothing can be posted without gh."
prefix=${given_prefix:-$RUNNER_TEMP/tare.installed}
installed=true
if [[ -z $given_prefix ]]; then
  # An archive has no library for GPU suites.
  if ! command -v nvcc >/dev/null && unpack_release "$prefix"; then
    install_commands git:git c++:g++ cmake:cmake make:make ninja:ninja-build
    if ! c++ -E -x c++ - <<<'#include <benchmark/benchmark.h>' &>/dev/null; then
      add_to_path "$prefix/lib/tare/benchmark"
    fi
  else
    installed=false
    install_packages "${job_packages[@]}"
  fi
fi
add_to_path "$prefix"

# Shards measure one thing together, so their matrix does not name them.
if [[ -z $NAME && $MATRIX != null && -z $SHARD ]]; then NAME=$MATRIX; fi
if [[ -z $NAME && -n $SHARD && $(grep -c '^  "' <<<"$MATRIX") -gt 1 ]]; then
  echo "This matrix has more than shards. Give each set of shards, and its last job, a name." >&2
  exit 2
fi
name=$(plain_name "$NAME")
# An Enterprise Server does not take the artifacts of today's upload-artifact.
artifacts=false
if [[ $GITHUB_SERVER_URL == https://github.com || $GITHUB_SERVER_URL == *.ghe.com ]]; then
  artifacts=true
fi

cat >>"$GITHUB_OUTPUT" <<END
name=$name
suffix=${name:+-$name}
out=$RUNNER_TEMP/tare${name:+-$name}
artifacts=$artifacts
prefix=$prefix
installed=$installed
prefix-key=tare-installed-$($installed || installation_key)
builds=$RUNNER_TEMP/tare.builds
builds-key=tare-builds-$(echo "$name $GPU $BUILD" | cat - /etc/os-release | checksum 16)-
END
