#!/usr/bin/env bash
# Fuzzes the readers with libFuzzer, under ASan and UBSan, for so many seconds (default: 600).
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}" libgtest-dev python3 clang-16 libclang-rt-16-dev
checks=address,undefined,float-cast-overflow
cmake --preset test -B build/fuzz --log-level=ERROR -DTARE_CUDA=OFF -DCMAKE_CXX_COMPILER=clang++-16 \
  -DCMAKE_CXX_FLAGS="-fsanitize=fuzzer-no-link,$checks -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
cmake --build build/fuzz --target fuzz_readers --parallel "$(nproc)"
mkdir -p build/fuzz/corpus
exec build/fuzz/tests/fuzz_readers -max_total_time="${1:-600}" -max_len=6000 -timeout=10 \
  -artifact_prefix=build/fuzz/ build/fuzz/corpus tests/data/format-1 tests/fuzz/seeds
