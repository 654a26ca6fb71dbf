"""Writes results as nvbench does, in its layouts of 2021 and of version 1."""

import json
import statistics
import struct

TITLES = {
    "nv/cold/sample_size": "Number of Samples (Cold)",
    "nv/cold/time/cpu/mean": "Average CPU Time (Cold)",
    "nv/cold/time/cpu/stdev/relative": "CPU Relative Standard Deviation (Cold)",
    "nv/cold/time/gpu/mean": "Average GPU Time (Cold)",
    "nv/cold/time/gpu/stdev/relative": "GPU Relative Standard Deviation (Cold)",
    "nv/cold/bw/item_rate": "Element Throughput",
    "nv/cold/bw/global/bytes_per_second": "Average Global Memory Throughput",
    "nv/cold/bw/global/utilization": "Percent Peak Global Memory Throughput",
    "nv/batch/time/gpu/mean": "Average GPU Time (Batch)",
}
TYPES = {int: "int64", float: "float64", str: "string"}
LAYOUTS = ("1.0", "2021", "2021 with bare numbers")


def state(axes, seconds=1e-3, noise=0.01, device=0, skip=None, samples=None, count=500):
    """It moves a megabyte, on a card with a peak of 2 GB/s."""
    if samples:
        seconds, count = statistics.fmean(samples), len(samples)
        noise = statistics.stdev(samples) / seconds
    figures = [count, seconds + 1e-3, noise, seconds, noise]
    figures += [1e3 / seconds, 1e6 / seconds, 5e-4 / seconds, seconds / 2]
    summaries = {} if skip else dict(zip(TITLES, figures, strict=True))
    return dict(axes=axes, device=device, skip=skip, summaries=summaries, samples=samples)


def write(path, benchmarks, layout="1.0", gpus=("Card A",), program="bin/copy_bench"):
    old = layout != "1.0"
    written = 0

    def named(values):
        bare = "bare" in layout
        typed = {
            name: {"type": TYPES[type(value)], "value": value if bare else str(value)}
            for name, value in values.items()
        }
        return (typed if old else [{"name": name} | rest for name, rest in typed.items()]) or None

    def summaries_of(each):
        nonlocal written
        if old:
            return {
                TITLES[tag]: named({"hint": "a hint", "value": value})
                for tag, value in each["summaries"].items()
            }
        found = [{"tag": t, "data": named({"value": v})} for t, v in each["summaries"].items()]
        if samples := each["samples"]:
            file = path.parent / f"{path.name}-bin/{written}.bin"
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(struct.pack(f"<{len(samples)}f", *samples))
            written += 1
            data = named({"filename": f"elsewhere/{file.parent.name}/{file.name}", "size": 1})
            found.append({"tag": "nv/json/bin:nv/cold/sample_times", "data": data})
        return found

    def states_of(states):
        entries = []
        for each in states:
            words = [f"Device={each['device']}", *(f"{k}={v}" for k, v in each["axes"].items())]
            entry = {"device": each["device"], "axis_values": named(each["axes"])}
            entry |= {"summaries": summaries_of(each) or None, "is_skipped": bool(each["skip"])}
            if each["skip"]:
                entry["skip_reason"] = each["skip"]
            entries.append((" ".join(words), entry))
        return dict(entries) if old else [{"name": name} | entry for name, entry in entries]

    version = {"json": {"major": 1, "minor": 0, "patch": 0}}
    root = {} if old else {"meta": {"argv": [program, "--json", path.name], "version": version}}
    root["devices"] = [{"id": k, "name": name} for k, name in enumerate(gpus)]
    root["benchmarks"] = [
        {"name": name, "index": k, "axes": None, "states": states_of(states)}
        for k, (name, states) in enumerate(benchmarks.items())
    ]
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(root, indent=2) + "\n")
