# shellcheck shell=bash disable=SC2034
# Sourced by the other scripts: moves to the project's root, and installs what is missing.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 2

build_packages=(g++ cmake make ninja-build libbenchmark-dev libboost-dev libboost-regex-dev
  libcli11-dev libdw-dev libelf-dev libfmt-dev libpugixml-dev libtomlplusplus-dev libzycore-dev
  libzydis-dev nlohmann-json3-dev)
# For revisions, instruction counts and plots. The driver runs without them.
tool_packages=(git valgrind python3-matplotlib libjs-chart.js)
job_packages=("${build_packages[@]}" "${tool_packages[@]}" python3 ca-certificates)
# From release 22, clang-tidy skips the libraries' headers, which makes it much faster.
lint_packages=(libgtest-dev git clang-format-16 clang-tidy-22 shellcheck python3-venv)
test_packages=("${tool_packages[@]}" libgtest-dev libbenchmark-tools python3-jsonschema python3-scipy
  dpkg-dev file gh git-lfs meson python3-yaml locales libjemalloc-dev libgoogle-perftools-dev
  chromium chromium-driver python3-selenium cmark-gfm catch2 python3-pytest-benchmark
  musl-tools)
# What the driver is built with, under conda-forge's names.
conda_libraries=(cmake ninja cli11 elfutils fmt libboost-devel nlohmann_json pugixml tomlplusplus)

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "No apt here; assuming that the equivalents of these are installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then return; fi
  if ((EUID != 0)); then as_root=(sudo); fi
  echo "Installing ${missing[*]}" >&2
  if ! "${as_root[@]}" apt-get update -qq ||
    ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2; then
    echo "That did not work. Have someone with root run this, and try again:" >&2
    echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
    return 2
  fi
}

# Debian 12 has only Catch2 2. Without version 3, its tests are skipped.
fetch_catch2() {
  if [[ -d build/catch2/lib/cmake ]] || ! command -v micromamba >/dev/null; then return; fi
  # This release is a static library that GCC 12 can link, and needs no other package.
  micromamba create --quiet --yes --no-deps --prefix "$PWD/build/catch2" -c conda-forge \
    catch2=3.5.4 >&2 || echo "Catch2 3 could not be fetched, so its tests will be skipped." >&2
}

# conda_forge PREFIX PACKAGE... It has no Zydis, which is plain C, so the system's suits any compiler.
conda_forge() {
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
  cp -r /usr/include/Zy{dis,core} "$1/include"
  cp -P "/usr/lib/$(uname -m)-linux-gnu"/libZydis.so* "$1/lib"
}

# Of all that an installation is made from, but for its manual.
sources_checksum() {
  find CMakeLists.txt pyproject.toml cases ci cmake core harness kernels packaging scripts \
    -type f -not -path '*/__pycache__/*' -print0 | LC_ALL=C sort -z | xargs -0 sha256sum |
    sha256sum | cut -c 1-32
}

# build PRESET [PACKAGE...] prints to standard error only, and fails with tare's status for a
# build that does not work.
build() {
  install_packages "${build_packages[@]}" "${@:2}" &&
    cmake --preset "$1" --log-level=NOTICE >/dev/null &&
    cmake --build --preset "$1" --parallel "$(nproc)" >&2 || exit 2
}

# python_tools NAME REQUIREMENT... installs from PyPI into build/NAME.
python_tools() {
  local folder=build/$1
  if [[ $(cat "$folder/installed" 2>/dev/null) == "$*" ]]; then return; fi
  install_packages python3-venv &&
    python3 -m venv --clear "$folder" &&
    "$folder/bin/pip" install --quiet --disable-pip-version-check "${@:2}" &&
    echo "$*" >"$folder/installed"
}

# unpack_for_arm FOLDER PACKAGE... unpacks Debian's arm64 packages, with all that they depend on.
# The system's own packages stay as they are.
unpack_for_arm() {
  local package apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State="$1/apt" -o Dir::State::Status="$1/apt/status" -o Dir::Cache="$1/apt")
  mkdir -p "$1/apt/"{lists,archives}/partial
  touch "$1/apt/status"
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends "${@:2}"
  for package in "$1"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$1"; done
}

# make_debian RELEASE ROOT [OPTION...] makes a bare system, unless it is there.
make_debian() {
  if [[ -e $2/made ]]; then return; fi
  install_packages debootstrap
  rm -rf "$2" && debootstrap --variant=minbase "${@:3}" "$1" "$2" >&2 && touch "$2/made"
}

# in_root ROOT FOLDER COMMAND... runs it in that system, which sees this one's FOLDER at its own path.
in_root() {
  mkdir -p "$1$2"
  # shellcheck disable=SC2016
  unshare --mount sh -ec 'mount --bind "$1" "$1"; mount --bind "$2" "$1$2"
    for system in dev proc sys; do mount --rbind /$system "$1/$system"; done
    root=$1 folder=$2; shift 2; unset TMPDIR
    exec chroot "$root" env -C "$folder" PATH=/usr/sbin:/usr/bin:/sbin:/bin "$@"' sh "$@"
}
