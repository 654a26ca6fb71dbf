#!/usr/bin/env bash
# The bundle's run.sh: tests, sanitizes and measures on this machine's GPU within 8 minutes. It needs
# no network. However it ends, it leaves two files in OUT: summary.txt, which it also prints last,
# and tare-gpu-results.tar.gz, with the logs, the results and a baseline.
#
#   run.sh [--rebuild] [--trials] [OUT]
#
#   --rebuild   first compile source/ with this machine's nvcc, for this GPU
#   --trials    take as long as 20 trials of each kind need. If OUT has an archive, go on from that
#               with only the tests and the trials.
#
# Exits with 1 if a case regressed or is over budget, with 2 for bad arguments or a failed rebuild,
# with 3 if another step failed, with 130 if it was stopped, and else with 0.
set -uo pipefail

top=$(dirname "$(realpath "$0")")
rebuild='' every_trial='' resumed='' out=''
for argument in "$@"; do
  case $argument in
    --rebuild) rebuild=yes ;;
    --trials) every_trial=yes ;;
    -*) echo "unknown option $argument; the options are --rebuild and --trials" >&2 && exit 2 ;;
    *)
      if [[ -n $out ]]; then echo "give one output folder, not two" >&2 && exit 2; fi
      out=$(realpath -m "$argument") || exit 2
      ;;
  esac
done
out=${out:-$top/out}
mkdir -p "$out" && scratch=$(mktemp -d) && cd "$top" || exit 2
results=$scratch/tare-gpu-results
if [[ -n $every_trial && -e $out/tare-gpu-results.tar.gz ]]; then
  resumed=yes
  tar -C "$scratch" -xf "$out/tare-gpu-results.tar.gz" tare-gpu-results || exit 2
fi
mkdir -p "$results/more"
touch "$results/steps.txt"

export LD_LIBRARY_PATH=$top/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
if [[ $(ldd bin/tare bin/device_test bin/suites/* 2>&1) == *'not found'* ]]; then
  LD_LIBRARY_PATH=$top/lib/runtime:$LD_LIBRARY_PATH
fi
export PATH=$PATH:$top/sanitizer TARE_REQUIRE_GPU=1

# trial_count KIND TARGET STATUSES counts the trials that ended in one of STATUSES. One that stayed
# undecided has missed a planted slowdown, and says nothing of false alarms.
trial_count() {
  echo "$1 trials with an alarm: $(grep -c "^$1-trial-[0-9]*: status 1 " steps.txt) of" \
    "$(grep -cE "^$1-trial-[0-9]*: status ($3) " steps.txt); the target is $2 of 20"
}

# The figures are the driver's own tables.
summarise() {
  local name
  echo "tare's GPU bundle of $(cat "$top/COMMIT")"
  grep -vE -- '-trial-[0-9]+: status [01] ' steps.txt
  if [[ -n $1 ]]; then echo "$1: cut off"; fi
  for name in cases rivals floor hidden mdspan; do
    if [[ -s $name.log ]]; then echo $'\n'"== $name" && head -n 40 "$name.log"; fi
  done
  echo
  trial_count unchanged 0 '0|1'
  trial_count planted 19 '0|1|3|124'
  if [[ ! -d baselines ]]; then echo "No baseline was written."; fi
}

# publish [STEP] brings OUT up to date. It runs before every step, since a kill gives no warning, and
# then names that step as cut off.
publish() {
  local archive=$out/tare-gpu-results.tar.gz
  (cd "$results" && summarise "${1:-}") >"$results/summary.txt"
  tar -C "$scratch" -czf "$scratch/packed" tare-gpu-results
  if (($(stat -c %s "$scratch/packed") >= 16 << 20)); then
    echo "The archive would pass 16 MiB, so it lacks the results and logs." >>"$results/summary.txt"
    tar -C "$scratch" -czf "$scratch/packed" --no-wildcards-match-slash \
      --exclude='tare-gpu-results/'{'*.json','*.log',more} tare-gpu-results
  fi
  mv "$scratch/packed" "$archive.new" && mv "$archive.new" "$archive" &&
    cp "$results/summary.txt" "$out/summary.txt"
}

# Keeps the start and the end of a long log.
shorten() {
  if (($(stat -c %s "$1") <= 200000)); then return; fi
  { head -c 100000 "$1" && echo $'\n[...]' && tail -c 100000 "$1"; } >"$scratch/short"
  mv "$scratch/short" "$1"
}

# step NAME SECONDS COMMAND...
status=0 running='' running_step=''
step() {
  local name=$1 started=$SECONDS code expected=0
  if [[ $name == hidden ]]; then expected=1; fi
  running_step=$name
  publish "$name"
  echo "== $name"
  # In the background, so that a signal is not held up until the step ends.
  timeout --kill-after=2 "$2" "${@:3}" >"$results/$name.log" 2>&1 &
  running=$!
  wait "$running"
  code=$?
  running='' running_step=''
  echo "$name: status $code after $((SECONDS - started)) s" >>"$results/steps.txt"
  shorten "$results/$name.log"
  cat "$results/$name.log"
  if [[ $name == cases && $code == 1 ]]; then
    status=1
  elif [[ $name == *-trial-* && $code == 1 ]]; then
    : # An alarm, which the summary counts.
  elif ((code != expected && status == 0)); then
    status=3
  fi
  return "$code"
}

finish() {
  trap '' INT TERM HUP PIPE
  if [[ -n $running ]]; then
    kill "$running" 2>/dev/null
    wait "$running"
    shorten "$results/$running_step.log"
  fi
  publish "$running_step" || status=2
  echo "== summary"
  cat "$results/summary.txt"
  rm -rf "$scratch"
  exit "$status"
}
trap finish EXIT
trap 'status=130; exit' INT TERM HUP PIPE

tare=(--results "$scratch/stored" --require-gpu)

# The limits add up to 475 s. Fails unless the device code gives right answers.
check_and_measure() {
  local correct tool sanitize=(compute-sanitizer --error-exitcode 1)
  step tests 40 bin/device_test --gtest_brief=1
  correct=$?
  step memcheck 40 "${sanitize[@]}" --report-api-errors no bin/device_test --gtest_brief=1 \
    --gtest_filter='-*Past4GiB'
  for tool in memcheck initcheck; do
    step "$tool-cases" 25 "${sanitize[@]}" --tool "$tool" bin/suites/gpu --check /elements:1000000/
  done
  step cases 70 bin/tare run gpu "${tare[@]}" --json "$results/gpu.json"
  step rivals 20 bin/tare run gpu "${tare[@]}" --max-time 15s --json "$results/rivals.json" --verbose \
    --filter '^(reset/gpu/elements:100000000/value:non-zero|rows/gpu/.*)/(fill|thrust-fill|memset-2d)$'
  step floor 15 bin/tare run gpu "${tare[@]}" --max-time 10s --json "$results/floor.json" \
    --axis elements=1 --filter '^reset/gpu/.*:zero/memset'
  step hidden 25 bin/tare compare bin/gpu-planted-{100,105} --filter ^hidden/ --require-gpu --no-causes \
    --max-time 20s --verbose --json "$results/hidden.json"
  if [[ -e bin/suites/mdspan-gpu ]]; then
    step mdspan 30 bin/tare run mdspan-gpu --results "$scratch/stored" --max-time 25s \
      --json "$results/mdspan.json"
  fi
  step sweep 35 bin/tare run gpu-sweep "${tare[@]}" --max-time 30s --json "$results/sweep.json" --verbose
  if ((correct != 0)); then return 1; fi
  # The kernels' own figures belong to the build machine's baseline, and are left out.
  step baseline 150 bin/tare baseline update gpu "${tare[@]}" --max-time 140s --filter '^(?!kernel/)' \
    --baselines "$scratch/baselines" --budgets baselines/budgets.json --json "$results/more/baseline.json" \
    --reason "GPU bundle of $(cat COMMIT)" &&
    mv "$scratch/baselines" "$results"
}

# trials END KIND SECONDS STATUS ARGUMENT... compares until there are 20 of that kind, or a whole
# limit no longer fits before the second END. Results are kept unless they have the expected status.
trials() {
  local name round=$(($(grep -c "^$2-trial-" "$results/steps.txt") + 1))
  for (( ; round <= 20 && SECONDS + $3 <= $1; ++round)); do
    name=$2-trial-$round
    step "$name" "$3" bin/tare compare "${@:5}" --require-gpu --no-causes --full \
      --json "$results/more/$name.json"
    if (($? == $4)); then rm -f "$results/more/$name.json"; fi
  done
}

all_trials() {
  trials "$1" planted 90 1 bin/gpu-planted-{100,105} --filter ^planted/
  trials "$1" unchanged 120 0 bin/suites/{gpu,gpu} --filter /elements:100000000/
}

if [[ -n $rebuild ]] && ! step rebuild 600 ./rebuild.sh; then
  status=2
else
  end=$((SECONDS + 475))
  if [[ -n $every_trial ]]; then end=1000000; fi
  if [[ -n $resumed ]]; then step tests 60 bin/device_test --gtest_brief=1; else check_and_measure; fi &&
    all_trials "$end"
fi
