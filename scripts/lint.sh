#!/usr/bin/env bash
# Checks the format of all code, and lints it. With --fix, formats it instead.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}" "${lint_packages[@]}"
python_tools lint-tools ruff==0.6.9 mypy==1.11.2
PATH=$PWD/build/lint-tools/bin:$PATH

each() { git ls-files -z --cached --others --exclude-standard "$@"; }
sources=('*.cpp' '*.hpp' '*.h' '*.cu' '*.js')

if [[ ${1:-} == --fix ]]; then
  each "${sources[@]}" | xargs -0 clang-format-16 -i
  exec ruff format
fi

each "${sources[@]}" | xargs -0 clang-format-16 --dry-run --Werror
each '*.sh' .ci/run | xargs -0 shellcheck --external-sources
ruff format --check
ruff check
mypy --strict scripts ci benchmarks
ci/lint_workflows.sh

fetch_catch2
# Without nvcc, the tests' simulated runtime is the only CUDA, and all device code is plain C++.
cmake --preset test -B build/lint -DTARE_CUDA=OFF -DCMAKE_UNITY_BUILD=ON \
  --log-level=ERROR >/dev/null
export GLIBC_TUNABLES=glibc.malloc.hugetlb=1  # It spends much of its time in page faults otherwise.
scripts/lint_units.py build/lint | xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy-22 -p build/lint \
  --config-file=.clang-tidy --quiet --extra-arg=-fno-caret-diagnostics
