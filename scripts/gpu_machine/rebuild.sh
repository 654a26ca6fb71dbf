#!/usr/bin/env bash
# `run.sh --rebuild`: compiles all of the bundle's CUDA code anew with this machine's nvcc. Objects of
# two major versions of CUDA cannot be linked together.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")"

read -ra flags <source/flags
nvcc=(nvcc -std=c++20 -Isource "${flags[@]/#/-Xcompiler=}" -DNDEBUG -arch="${TARE_ARCH:-native}")
release=$(nvcc --version | sed -nE 's/.*release ([0-9]+\.[0-9]+).*/\1/p')
libraries=(lib/lib{benchmark,fmt}.*)
# Where CUPTI is, if it is not with the toolkit's other libraries.
cupti=$(dirname "$(realpath "$(command -v nvcc)")")/../extras/CUPTI
nvcc+=("-I$cupti/include" "-L$cupti/lib64")

# suite PROGRAM SOURCE [OPTION...]
suite() {
  local object=source/${1##*/}.o
  source/keep_kernels.sh "${nvcc[@]}" "${@:3}" -c "source/$2" -o "$object"
  source/tare-record-kernels "$object.cpp" "nvcc $release" "$object"
  # Only the gpu suite offers its kernels as cases.
  if [[ $1 != suites/gpu ]]; then : >"$object.cpp"; fi
  "${nvcc[@]}" "-DTARE_BUILD_FLAGS=\"${flags[*]}\"" source/main.cpp "$object.cpp" "$object" \
    source/libtare_{gpu_suite,suite}.a "${libraries[@]/#/-Xlinker=}" -lcupti -ldl -o "bin/$1"
}

rm -f source/libtare_gpu_suite.a
for file in source/gpu/*.cu; do "${nvcc[@]}" -c "$file" -o "$file.o"; done
# fmt 9 does not compile as C++20 if it sees nvcc's mark.
for file in source/gpu/*.cpp; do "${nvcc[@]}" -c "$file" -o "$file.o" -Xcompiler=-U__NVCC__; done
nvcc --lib source/gpu/*.o -o source/libtare_gpu_suite.a
jobs=()
suite suites/gpu cases/suites/gpu.cu & jobs+=($!)
suite suites/gpu-sweep cases/suites/gpu_sweep.cu & jobs+=($!)
for percent in 100 105; do
  suite "gpu-planted-$percent" gpu_planted.cu -DWORK_PERCENT="$percent" & jobs+=($!)
done
"${nvcc[@]}" -w -Xcompiler=-O0 source/tests/device/device_test.cu source/libgtest{_main,}.a -o bin/device_test
for job in "${jobs[@]}"; do wait "$job"; done
