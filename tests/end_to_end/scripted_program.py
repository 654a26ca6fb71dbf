"""Stands in for a Google Benchmark program. PROGRAM.json beside it has the time of each case,
and may have a context."""

import json
import re
import sys

with open(sys.argv[0] + ".json") as file:
    times = json.load(file)
context = times.pop("context", {})
flags = dict(word.removeprefix("--benchmark_").split("=", 1) for word in sys.argv[1:])
names = [name for name in times if re.search(flags.get("filter", ""), name)]
if not names:
    print("Failed to match any benchmarks", file=sys.stderr)
elif "list_tests" in flags:
    print(*names, sep="\n")
else:
    rows = [{"name": name, "real_time": times[name], "cpu_time": 7} for name in names]
    for row in rows:
        if declared := re.search(r"/real_time/threads:(\d+)$", row["name"]):
            row["threads"] = int(declared[1])
    with open(flags["out"], "w") as file:
        json.dump({"context": context, "benchmarks": rows}, file)
