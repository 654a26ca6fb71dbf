"""A suite that measures nothing: it answers the driver with seeded, made-up timings.

It speaks the protocol as docs/formats.md has it, and refuses any other request.

SUITE.json beside it says how it differs from the plain suite: see `scripted` in test_golden.py.
"""

import json
import math
import os
import random
import sys

with open(sys.argv[0] + ".json") as file:
    SETTINGS = json.load(file)
ARGUMENTS = {
    "describe": set(),
    "open": {"family", "point"},
    "check": {"variant"},
    "slice": {"variant", "iterations", "lead_in"},
    "close": set(),
}


def axis(name, values, largest=0):
    return {"name": name, "values": values, "nightly": [], "largest": largest}


def family(name, axes, variants, gpu=False):
    variants = [{"name": each.rstrip("*"), "starred": each.endswith("*")} for each in variants]
    version = SETTINGS.get("versions", {}).get(name, 1)
    name = SETTINGS.get("renamed", {}).get(name, name)
    return {"name": name, "version": version, "gpu": gpu, "axes": axes, "variants": variants}


OFFERED = [
    family("sum", [axis("rank", [3, 4])], ["raw", "view*", "copy"]),
    family("fill", [axis("elements", [1000], 10**6)], ["memset", "fill*"]),
    family("lone", [], ["only"]),
    family("device", [], ["memset", "kernel*"], gpu=True),
]
FAMILIES = [each for each in OFFERED if each["name"] in SETTINGS["families"]]


def describe():
    device = {"unavailable": "no CUDA device", "model": "", "driver": "", "compiler": "nvcc 13"}
    kernels = [
        {"name": name, "arch": "sm_90", "facts": facts}
        for name, facts in SETTINGS.get("kernels", {}).items()
    ]
    return {
        "compiler": SETTINGS.get("compiler", "gcc 12"),
        "flags": "-O3 -Wall",
        "families": FAMILIES,
        "device": device | {"busy": "", "peak_bytes_per_second": 0.0},
        "kernels": {"compiler": "nvcc 13", "kernels": kernels},
        "reports_stalls": True,
        "times_host": True,
    } | SETTINGS.get("catalog", {})


class Point:
    """Its noise depends only on how often it was opened, so the order of cases changes nothing."""

    def __init__(self, request):
        self.family = FAMILIES[request["family"]]
        parts = [self.family["name"], *(f"{name}:{value}" for name, value in request["point"])]
        self.name = "/".join(parts)
        key = "-".join([str(SETTINGS["seed"]), *parts])
        with open(os.path.join(os.environ["SCRIPTED_STATE"], key), "a") as visits:
            chance = random.Random(f"{key} {visits.tell()}")
            visits.write(".")
        self.noise = [2 * chance.random() - 1 for _ in self.family["variants"]]
        self.checked = set()

    def change(self, variant):
        name = f"{self.name}/{self.family['variants'][variant]['name']}"
        return SETTINGS["changes"].get(name, {})

    def check(self, variant):
        if self.change(variant).get("exit"):
            print("last words", flush=True)
            os._exit(1)
        self.checked.add(variant)
        return self.change(variant).get("reply", {})

    def slice(self, variant, iterations):
        assert {0, variant} <= self.checked
        change = self.change(variant)
        noise = math.exp(change.get("noise", 0.004) * self.noise[variant])
        seconds = 1e-6 * iterations * (3 if variant == 2 else 1) * change.get("cost", 1) * noise
        calls = change.get("allocations", 0) * iterations
        allocations = {"calls": calls, "bytes": 16 * calls}
        return {"seconds": seconds, "wall_seconds": 1e-6 * iterations, "allocations": allocations}


def serve(requests, replies):
    print(json.dumps({"tare_protocol": 1}), file=replies, flush=True)
    point = None
    for line in requests:
        request = json.loads(line)
        op, reply = request["op"], {}
        assert ARGUMENTS[op] <= set(request)
        if op == "describe":
            reply = describe()
        elif op == "open":
            point = Point(request)
            reply = {"operations": 1.0, "bytes": 4000.0 if "elements" in point.name else 0.0}
        elif op == "check":
            reply = point.check(request["variant"])
        elif op == "slice":
            reply = point.slice(request["variant"], request["iterations"])
        print(json.dumps(reply), file=replies, flush=True)


assert sys.argv[1] == "--tare-serve"
with open(3) as incoming, open(3, "w", closefd=False) as outgoing:
    serve(incoming, outgoing)
