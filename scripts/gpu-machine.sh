#!/usr/bin/env bash
# The bundle's run.sh: tests, sanitizes and measures on this machine's GPU within 8 minutes, and
# writes logs, results and a baseline under OUT. It needs no network.
#
#   run.sh [--rebuild] [OUT]
#
#   --rebuild   first compile the suites in source/ with this machine's nvcc, for this GPU
#
# Exits with 1 if a case regressed or is over budget, with 3 if another step failed, else with 0.
set -uo pipefail

top=$(dirname "$(realpath "$0")")
rebuild=
if [[ ${1:-} == --rebuild ]]; then rebuild=yes && shift; fi
out=$(realpath -m "${1:-$top/out}")
mkdir -p "$out" && cd "$top" || exit 2

export LD_LIBRARY_PATH=$top/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
if [[ $(ldd bin/tare bin/device_test bin/suites/* 2>&1) == *'not found'* ]]; then
  LD_LIBRARY_PATH=$top/lib/runtime:$LD_LIBRARY_PATH
fi
export PATH=$PATH:$top/sanitizer TARE_REQUIRE_GPU=1

rebuild_suite() {
  local flags object=source/$1.o libraries=(lib/lib{benchmark,fmt}.*)
  read -ra flags <source/flags
  source/keep_kernels.sh nvcc -std=c++20 -Isource "${flags[@]/#/-Xcompiler=}" -DNDEBUG \
    -arch="${TARE_ARCH:-native}" -c "source/cases/suites/${1/-/_}.cu" -o "$object" &&
    source/tare-record-kernels source/records.cpp \
      "nvcc $(nvcc --version | sed -nE 's/.*release ([0-9]+).*/\1/p')" "$object" &&
    nvcc -std=c++20 -Isource "-DTARE_BUILD_FLAGS=\"${flags[*]}\"" -arch="${TARE_ARCH:-native}" \
      source/main.cpp source/records.cpp "$object" source/libtare_{gpu_suite,suite}.a \
      "${libraries[@]/#/-Xlinker=}" \
      -Xlinker=--wrap=cudaMalloc{,Managed,Pitch,{,FromPool}Async{,_ptsz}} -o "bin/suites/$1"
}
if [[ -n $rebuild ]]; then rebuild_suite gpu && rebuild_suite gpu-sweep || exit 2; fi

status=0 summary=
# step NAME SECONDS COMMAND... The limits below add up to 470 s.
step() {
  local name=$1 limit=$2 started=$SECONDS code
  echo "== $name"
  timeout --signal=INT --kill-after=1 "$limit" "${@:3}" 2>&1 | tee "$out/$name.log"
  code=${PIPESTATUS[0]}
  summary+=$(printf '%-16s status %3d after %3d s' "$name" "$code" $((SECONDS - started)))$'\n'
  if [[ $name == cases && $code == 1 ]]; then
    status=1
  elif ((code != 0 && status == 0)); then
    status=3
  fi
  return "$code"
}

sanitize=(compute-sanitizer --error-exitcode 1)
tare=(--results "$out/results" --require-gpu)

rm -rf "$out/baselines"
step tests 25 bin/device_test --gtest_brief=1
correct=$?
step memcheck 60 "${sanitize[@]}" --report-api-errors no bin/device_test --gtest_brief=1 \
  --gtest_filter='-*Past4GiB'
for tool in memcheck initcheck; do
  step "$tool-cases" 30 "${sanitize[@]}" --tool "$tool" bin/suites/gpu --check
done
step cases 120 bin/tare run gpu "${tare[@]}" --max-time 110s --json "$out/gpu.json"
step sweep 45 bin/tare run gpu-sweep "${tare[@]}" --max-time 38s --json "$out/sweep.json" --verbose

# The kernels' own figures belong to the build machine's baseline, and are left out.
if ((correct == 0)); then
  step baseline 160 bin/tare baseline update gpu "${tare[@]}" --max-time 150s --filter '^(?!kernel/)' \
    --baselines "$out/baselines" --budgets baselines/budgets.json \
    --reason "GPU bundle of $(cat COMMIT)"
fi

printf '== summary\n%s' "$summary" | tee "$out/summary.txt"
exit "$status"
