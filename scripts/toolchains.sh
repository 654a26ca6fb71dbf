#!/usr/bin/env bash
# Builds and tests with each named toolchain, or with all of them, in build/toolchains/NAME.
#   gcc, clang                 Debian 12's GCC 12 and Clang 16, with its libraries
#   debian-13                  Its GCC and its libraries, in a root made by debootstrap; needs root
#   libc++                     Clang 22 there, with the libraries built from Debian's sources
#   gcc-newest, clang-newest   The newest compilers and libraries of conda-forge; needs micromamba
#   cuda-12.1, cuda-12.9       The GPU code and its tests, with conda-forge's nvcc; needs micromamba
#   aarch64                    The unit tests, and those of moving, turns, touched cases and causes,
#                              under qemu
#   package                    The archive and the wheel on bare systems; needs root and micromamba
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

top=$PWD/build/toolchains
toolchains=(gcc clang debian-13 libc++ gcc-newest clang-newest cuda-12.1 cuda-12.9 aarch64 package)

# configure FOLDER [OPTION...]
configure() {
  cmake --preset test -B "$1" -DTARE_CUDA=OFF -DCMAKE_COMPILE_WARNING_AS_ERROR=ON "${@:2}"
}

# run_tests FOLDER [OPTION...]
run_tests() {
  ctest --test-dir "$1" --output-on-failure --no-tests=error --parallel "$(nproc)" "${@:2}"
}

# native FOLDER COMPILER
native() {
  "$2" --version
  configure "$1" -DCMAKE_CXX_COMPILER="$2"
  cmake --build "$1" --parallel "$(nproc)"
  # Some tests build projects of their own, which must find the same compiler.
  CXX=$2 run_tests "$1"
}

# newest FOLDER COMPILER. Delete the prefix to take newer releases.
newest() {
  local prefix=$top/conda-forge
  local packages=(gxx clangxx compiler-rt benchmark gtest "${conda_libraries[@]}")
  if [[ ! -x $prefix/bin/$2 ]]; then conda_forge "$prefix" "${packages[@]}"; fi
  install -D /usr/include/catch2/catch.hpp "$prefix/include/catch2/catch.hpp"
  micromamba list --prefix "$prefix" | grep -Fw "${packages[@]/#/-e}"
  export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix
  native "$1" "$prefix/bin/$2"
}

# cuda FOLDER RELEASE
cuda() {
  local prefix=$1-toolkit
  if [[ ! -x $prefix/bin/nvcc ]]; then
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "cuda-version=$2" \
      cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl cuda-cupti-dev
  fi
  export PATH=$prefix/bin:$PATH CUDACXX=$prefix/bin/nvcc
  configure "$1" -DTARE_CUDA=ON
  cmake --build "$1" --parallel "$(nproc)"
  # Fails if the suite was left out, where its tests would only be skipped.
  "$1/tare" list gpu --filter '^kernel/'
  run_tests "$1" --tests-regex 'gpu|^device_test'
  scripts/gpu-bundle.sh --build "$1" --no-sanitizer "$1/bundle.tar.gz"
  tar -C "$1" -xf "$1/bundle.tar.gz"
  TARE_ARCH=sm_90 "$1/tare-gpu/rebuild.sh"
}

# with_libcxx FOLDER. Debian's libraries are built with libstdc++, so those of C++ are built anew.
with_libcxx() {
  local prefix=$1-libraries source
  install_packages clang-22 libc++-22-dev libc++abi-22-dev libclang-rt-22-dev libomp-22-dev
  mkdir -p "$prefix"/{bin,lib,sources}
  # Debian has this release of libc++ only as a static library.
  gcc -shared -o "$prefix/lib/libc++.so" -Wl,-soname,libc++.so,--whole-archive \
    /usr/lib/llvm-22/lib/libc++.a -Wl,--no-whole-archive /usr/lib/llvm-22/lib/libc++abi.a -lm
  # This Clang refuses how fmt 10 checks its formats at compile time.
  printf '#!/bin/sh\nexec clang++-22 -stdlib=libc++ -DFMT_CONSTEVAL= -Qunused-arguments %s "$@"\n' \
    "-isystem '$prefix/include' -L'$prefix/lib' -Wl,-rpath,'$prefix/lib'" >"$prefix/bin/clang-libc++"
  chmod +x "$prefix/bin/clang-libc++"
  for source in benchmark catch2 fmtlib googletest pugixml tomlplusplus; do
    if [[ -e $prefix/sources/$source.installed ]]; then continue; fi
    (cd "$prefix/sources" && apt-get -qq source "$source")
    CXX=$prefix/bin/clang-libc++ cmake -S "$prefix/sources/$source"-*/ -B "$prefix/sources/built/$source" \
      -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_CXX_STANDARD=20 \
      -DBUILD_SHARED_LIBS="$([[ $source == benchmark ]] && echo ON || echo OFF)" \
      -DCMAKE_CXX_FLAGS=-w -DGIT_VERSION=v0.0.0 -D{BENCHMARK_ENABLE_TESTING,BENCHMARK_ENABLE_WERROR,FMT_TEST,FMT_DOC}=OFF
    cmake --build "$prefix/sources/built/$source" --target install
    touch "$prefix/sources/$source.installed"
  done
  CMAKE_PREFIX_PATH=$prefix native "$1" "$prefix/bin/clang-libc++"
}

is_debian_13() { grep -q '^13' /etc/debian_version; }

# in_debian_13 NAME runs this script again there.
in_debian_13() {
  local root=$top/roots/trixie-with-tools
  make_debian trixie "$root"
  sed -n 's/^deb /deb-src /p' "$root/etc/apt/sources.list" >"$root/etc/apt/sources.list.d/src.list"
  in_root "$root" "$PWD" scripts/toolchains.sh "$1" >"$top/$1.setup.log" 2>&1
}

# Unpacks Debian's arm64 libraries into a folder, without the C library, which the compiler brings.
unpack_arm_libraries() {
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State="$1/apt" -o Dir::Cache="$1/apt")
  mkdir -p "$1/apt/lists/partial"
  "${apt[@]}" update
  (cd "$1/apt" && "${apt[@]}" download libbenchmark-dev libbenchmark1debian libboost1.74-dev \
    libboost-regex1.74-dev libcli11-dev libfmt-dev libfmt9 libgmock-dev libgtest-dev \
    libbz2-1.0 libdw-dev libdw1 liblzma5 libpugixml-dev libpugixml1v5 libtomlplusplus-dev libtomlplusplus3 \
    libelf-dev libelf1 libzycore-dev libzycore1.4 libzydis-dev libzydis4.0 nlohmann-json3-dev zlib1g)
  for package in "$1"/apt/*.deb; do dpkg-deb --extract "$package" "$1"; done
  touch "$1/unpacked"
}

aarch64() {
  local libraries=$top/arm64-libraries
  install_packages g++-aarch64-linux-gnu qemu-user
  if [[ ! -e $libraries/unpacked ]]; then unpack_arm_libraries "$libraries"; fi
  configure "$1" --toolchain "$PWD/cmake/aarch64.cmake" -DCMAKE_FIND_ROOT_PATH="$libraries"
  cmake --build "$1" --parallel "$(nproc)" --target tare suite_core core_test harness_test \
    simulated_device_test reach_{base,ways,start,device} inlined{,_faulty} home_made stdio_program
  run_tests "$1" --tests-regex '_test$'
  rm -rf "$1/tests/random"
  python3 -B tests/end_to_end/random_programs.py "$1/tests/random" \
    "aarch64-linux-gnu-g++ -I$libraries/usr/include -L$libraries/usr/lib/aarch64-linux-gnu" {0..19}
  # By words of their names, the tests that need no compiler and no true speed.
  local tests=(each_way_to_a_change change_at_the_start file_or_a_plug_in other_places_in_its_line
    random_edit libcxx turns_stay_out caught_by_its_time)
  scripts/arm_machine.sh "$1" "/build/suites/core --check &&
    python3 -m unittest -v test_reach test_linking test_harnesses ${tests[*]/#/-k }"
}

# The archive's driver then takes the place of the tests' own, in those that preload its libraries.
package() {
  local archive=$PWD/build/package/stage/tare
  scripts/package.sh
  benchmarks/installing.sh
  # A suite links the archive's library with this system's Google Benchmark, or with the archive's.
  for hidden in "" /usr; do
    cmake --fresh -S examples/matmul -B "$top/package" -G Ninja -DCMAKE_PREFIX_PATH="$archive" \
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_IGNORE_PREFIX_PATH="$hidden;${hidden:+/}"
    cmake --build "$top/package" --target matmul-suite
    "$archive/bin/tare" run "$top/package/suites/matmul-suite" --window 1ms --results "$top/package"
  done
  build test
  cp -rT build/suites "$archive/bin/suites"
  TARE_DRIVER=$archive/bin/tare run_tests build --tests-regex \
    'test_(builds|catch2|explain|harnesses|hidden_costs|linking|programs|reach|report|site|threads)'
}

try() {
  case $1 in
    gcc) native "$top/$1" g++-12 ;;
    clang) install_packages clang-16 libclang-rt-16-dev libomp-16-dev && native "$top/$1" clang++-16 ;;
    debian-13) if is_debian_13; then native "$top/$1" g++; else in_debian_13 "$1"; fi ;;
    libc++) if is_debian_13; then with_libcxx "$top/$1"; else in_debian_13 "$1"; fi ;;
    package) package ;;
    gcc-newest) newest "$top/$1" g++ ;;
    clang-newest) newest "$top/$1" clang++ ;;
    cuda-*) cuda "$top/$1" "${1#cuda-}" ;;
    aarch64) aarch64 "$top/$1" ;;
  esac
}

for name in "$@"; do
  if ! printf '%s\n' "${toolchains[@]}" | grep -qFx -e "$name"; then
    echo "There is no toolchain '$name'; they are: ${toolchains[*]}" >&2
    exit 2
  fi
done
if (($# != 0)); then toolchains=("$@"); fi

install_packages "${build_packages[@]}" "${test_packages[@]}"
fetch_catch2
mkdir -p "$top"
status=0
for name in "${toolchains[@]}"; do
  # As the condition of an `if`, the subshell would go on after a failed step.
  set +e
  (set -e; try "$name") >"$top/$name.log" 2>&1
  result=$?
  set -e
  if ((result == 0)); then
    echo "passed  $name"
  else
    echo "FAILED  $name: see $top/$name.log"
    status=1
  fi
done
exit "$status"
