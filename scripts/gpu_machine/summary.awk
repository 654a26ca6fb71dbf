# The GPU bundle's summary: each step, each target with its figure, and the best launch shape.
# It reads tare's result files, which have one case on each line, and then run.sh's steps.txt.
# A GPU machine may have no Python, so this is awk.

function field(pattern, prefix) {
  if (!match($0, pattern)) return ""
  return substr($0, RSTART + prefix, RLENGTH - prefix)
}

# Keeps the highest ratio among a target's cases.
function add(target, ratio, where) {
  listed[target]++
  if (ratio == "") return
  measured[target]++
  if (ratio + 0 > worst[target]) {
    worst[target] = ratio + 0
    worst_case[target] = where
  }
}

function row(title, limit, figure, outcome) {
  printf "%-36s %-9s %-9s %s\n", title, limit, figure, outcome
}

function ratio_row(target, title, limit, is_met,    outcome) {
  if (!measured[target]) return row(title, limit, "-", "not measured")
  outcome = !is_met ? "MISSED" : measured[target] < listed[target] ? "partly measured" : "met"
  row(title, limit, sprintf("%.3f", worst[target]), outcome ", worst: " worst_case[target])
}

function trial_row(kind, title, limit, is_missed) {
  if (!trials[kind]) return row(title, limit, "-", "not measured; run.sh --trials")
  row(title, limit, (alarms[kind] + 0) " of " trials[kind],
      is_missed ? "MISSED" : trials[kind] < 20 ? "too few; run.sh --trials" : "met")
}

FILENAME ~ /json$/ && /"name":"/ {
  name = field("\"name\":\"[^\"]*", 8)
  is_timed = /"time":/ && !/"code":"few-samples"/
  ratio = !is_timed ? "" : field("\"overhead\":[{]\"ratio\":[^,]*", 20)
  if (ratio != "") gpu = field("\"gpu\":\"[^\"]*", 7)
  if (FILENAME ~ /floor/ && is_timed) floor_ns = field("\"time\":[{]\"ns\":[^,]*", 13)
  if (FILENAME ~ /gpu/ && name !~ /^kernel\//) {
    if (is_timed) timed++; else untimed++
    undecided += /"verdict":"inconclusive"/ && !/"reference":true/
  }
  if (name ~ /^sweep\// && ratio != "" && (shape == "" || ratio + 0 < best)) {
    best = ratio + 0
    shape = name
  }
  if (!sub(/\/elements:100000000/, "", name)) next
  if (name ~ /^reset\/gpu\//) overhead[name] = ratio
  if (name ~ /^reset\/gpu\/.*\/(fill|scalar-fill|scalar-broadcast)$/) add("fill", fills[name] = ratio, name)
  if (name ~ /^other-elements\/.*\/fill$/) add("other", ratio, name)
  if (name ~ /^resize\/gpu\/.*\/core$/) add("resize", ratio, name)
  if (name ~ /^(view|reinterpret)\/gpu\// && name !~ /\/raw$/) add("view", ratio, name)
}

FILENAME ~ /steps/ {
  ending = $2 == 124 || $2 == 137 ? "out of time" : "status " $2
  is_trial = $1 ~ /-trial-/
  if (!is_trial) steps = steps sprintf("%-20s %s after %d s\n", $1, ending, $3)
  if (is_trial && $2 > 1) without_verdict[ending]++
  # A trial that stayed undecided has missed a planted slowdown, and says nothing of false alarms.
  if (is_trial && ($2 <= 1 || ($1 ~ /^planted/ && ($2 == 3 || $2 == 124)))) {
    sub(/-.*/, "", $1)
    trials[$1]++
    alarms[$1] += $2 == 1
  }
  if ($1 == "cases" && $2 <= 1) suite_seconds = $3
}

END {
  for (name in fills) {
    thrust = name
    sub(/[^\/]*$/, "thrust-fill", thrust)
    add("thrust", fills[name] == "" || overhead[thrust] == "" ? "" : fills[name] / overhead[thrust], name)
  }
  print "GPU: " (gpu == "" ? "nothing was measured on one" : gpu)
  printf "%s", steps
  for (ending in without_verdict) printf "%-20s %s\n", without_verdict[ending] " of the trials", ending
  if (cut_off != "") printf "%-20s cut off\n", cut_off
  print ""
  row("At 10^8 elements", "target", "figure", "outcome")
  ratio_row("fill", "Fill and broadcast over memset", "1.03", worst["fill"] <= 1.03)
  ratio_row("other", "Other elements, unaligned", "1.03", worst["other"] <= 1.03)
  ratio_row("thrust", "Fill and broadcast over thrust::fill", "below 1", worst["thrust"] < 1)
  ratio_row("resize", "Resize and fill within capacity", "1.05", worst["resize"] <= 1.05)
  ratio_row("view", "Views and reinterpreted over raw", "1.03", worst["view"] <= 1.03)
  trial_row("planted", "A slowdown of 5% caught", "19 of 20", trials["planted"] - alarms["planted"] > 1)
  trial_row("unchanged", "Unchanged suites with an alarm", "0 of 20", alarms["unchanged"] > 0)
  if (suite_seconds == "" || !timed) {
    row("The default gpu suite", "60 s", "-", "not measured")
  } else {
    row("The default gpu suite", "60 s", suite_seconds " s",
        suite_seconds > 60 ? "MISSED" : untimed ? "partly measured" : undecided ? "left " undecided " undecided" : "met")
  }
  print ""
  if (floor_ns != "") printf "The shortest time, of a memset of one element: %.2f us\n", floor_ns / 1000
  if (match(shape, /threads:[0-9]+\/vectors:[0-9]+/)) {
    split(substr(shape, RSTART, RLENGTH), part, /[:\/]/)
    printf "Best launch shape: %d threads, %d vectors each, at %.3f times memset\n", part[2], part[4], best
  } else {
    print "Best launch shape: not measured"
  }
}
