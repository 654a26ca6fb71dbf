#!/usr/bin/env bash
# Packs all that a GPU machine needs into one archive. There, unpack it and start tare-gpu/run.sh.
#
#   scripts/gpu-bundle.sh [--build DIR] [--no-sanitizer] [ARCHIVE]
#
#   --build DIR      pack this finished build, tests included, instead of building
#   --no-sanitizer   leave compute-sanitizer out; the GPU machine must then have its own
set -euo pipefail

built='' sanitizer=yes archive=''
while (($# > 0)); do
  case $1 in
    --build) built=$(realpath "${2:?--build takes a folder}") && shift ;;
    --no-sanitizer) sanitizer= ;;
    -*) echo "unknown option $1; the options are --build DIR and --no-sanitizer" >&2 && exit 2 ;;
    *) archive=$(realpath -m "$1") ;;
  esac
  shift
done
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
archive=${archive:-$PWD/build/tare-gpu.tar.gz}

if [[ -z $built ]]; then
  built=$PWD/build
  build test libgtest-dev python3
  build libraries
fi
if [[ ! -x $built/tests/device_test || ! -x $built/suites/gpu ]]; then
  echo "$built has no GPU suite or no device tests; nvcc must be on PATH when it is made" >&2
  exit 2
fi

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
top=$stage/tare-gpu
mkdir -p "$top"/{bin/suites,lib/runtime,baselines,source/tests}
cp "$built"/{tare,libtare_{clocks,reads,sampler,trace}.so,tests/device_test,benchmarks/gpu-planted-{100,105}} "$top/bin"
cp "$built"/suites/gpu* "$top/bin/suites"
if [[ -x $built/suites/mdspan-gpu ]]; then cp "$built/suites/mdspan-gpu" "$top/bin/suites"; fi
cp -r baselines/budgets.json baselines/gpu "$top/baselines"
cp scripts/gpu_machine/* "$top"
git describe --always --dirty --abbrev=40 --exclude='*' >"$top/COMMIT" 2>/dev/null || true

# The CUDA runtime is static. The C library belongs to the machine, and the compiler's runtime is
# set apart, for machines whose own is too old.
ldd "$top"/bin/{tare,device_test,suites/*} | awk '$2 == "=>" { print $1, $3 }' | sort -u |
  while read -r soname file; do
    case $soname in
      libc.* | libm.* | libdl.* | librt.* | libpthread.*) ;;
      libstdc++.* | libgcc_s.*) cp -L "$file" "$top/lib/runtime/$soname" ;;
      *) cp -L "$file" "$top/lib/$soname" ;;
    esac
  done

# What `run.sh --rebuild` needs beside nvcc: the CUDA sources, headers and libraries.
cp -r cases kernels core/include/tare cmake/keep_kernels.sh "$top/source"
cp -r harness/{gpu,include/tare,suite/main.cpp} benchmarks/gpu_planted.cu "$top/source"
mkdir "$top/source/suite" && cp harness/suite/live_bytes.hpp "$top/source/suite"
cp -r tests/{core,device} "$top/source/tests"
cp "$built"/harness/{libtare_suite.a,tare-record-kernels} "$top/source"
cp "$(c++ -print-file-name=libgtest.a)" "$(c++ -print-file-name=libgtest_main.a)" "$top/source"
for header in benchmark/benchmark.h fmt/format.h gtest/gtest.h; do
  found=$(c++ -M -x c++ - <<<"#include <$header>" | grep -o "[^ ]*/$header")
  cp -r "$(dirname "$found")" "$top/source"
done
(cd "$stage" && "$top/bin/tare" list gpu --filter '^kernel/' --json cases.json >/dev/null)
sed -nE '0,/.*"flags":"([^"]*)".*/s//\1/p' "$stage/cases.json" >"$top/source/flags"

if [[ -n $sanitizer ]]; then
  nvcc=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "$built/CMakeCache.txt")
  tool=$(dirname "$(realpath "$nvcc")")/../compute-sanitizer
  if [[ ! -d $tool ]]; then
    # NVIDIA's own wheel. Its 12.9 and 13.0 releases lack the program that starts the target.
    python_tools sanitizer nvidia-cuda-sanitizer-api==13.5.76
    tool=$(find build/sanitizer -type d -name compute-sanitizer -print -quit)
  fi
  mkdir "$top/sanitizer"
  find -L "$tool" -maxdepth 1 -type f -exec cp -t "$top/sanitizer" {} +
fi

tar -C "$stage" -czf "$stage/packed" tare-gpu
bytes=$(stat -c %s "$stage/packed")
if ((bytes >= 50000000)); then
  echo "the bundle has $bytes bytes, over the limit of 50 MB" >&2
  exit 2
fi
mv "$stage/packed" "$archive"
echo "$archive: $((bytes / 100000 / 10)).$((bytes / 100000 % 10)) MB"
