#!/usr/bin/env python3
"""The nightly job. `measure` runs once for each shard and only reads the data branch; `conclude`
joins the shards and gives the verdict."""

import argparse
import os
import re

import command_line
import conclusion
import gh
import git
import shard
from command_line import JobError


def shard_option(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"expected K/N with K from 1 to N, not '{text}'")
    return int(found[1]), int(found[2])


def positive(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise argparse.ArgumentTypeError(f"expected a number above 0, not '{text}'")
    return float(text)


def add_measuring_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--shard", type=shard_option, default=(1, 1), metavar="K/N", help="the Kth of N parts")
    add("--build", metavar="CMD", help="as for `tare compare`")
    add("--suite", action="append", metavar="NAME", help="default: as in tare.toml, else core")
    add("--command", metavar="CMD", help="instead of suites, as for `tare compare`")
    add("--cases", metavar="REGEX", help="as for `tare compare`")
    add("--metric", metavar="NAME", help="as for `tare compare`")
    add("--timeout", metavar="TIME", help="as for `tare compare`")
    add("--cache", metavar="DIR", help="as for `tare compare`")
    add("--filter", metavar="REGEX", help="as for `tare compare`")
    add("--axis", action="append", default=[], metavar="NAME=V", help="as for `tare compare`")
    add("--threshold", metavar="PERCENT", help="for the paired comparison and the bisects")
    add("--max-time", metavar="TIME", help="for each measurement (default: 20m)")
    add("--bisects", type=int, default=3, metavar="N", help="the most in one night (default: 3)")
    add("--bisect-seconds", type=positive, default=2400, metavar="S", help="each (default: 2400)")


def add_concluding_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--publish", action="store_true", help="push to the data branch, and update the issue")
    add("--store", action="store_true", help="only push; for a host other than GitHub")
    add("--gpu-days", type=positive, metavar="N", help="expect GPU results no older than this")
    command_line.add_publishing_options(parser)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    measuring = steps.add_parser("measure", help="measure HEAD, and bisect what is new")
    add_measuring_options(measuring)
    concluding = steps.add_parser("conclude", help="judge the night; publish it if asked")
    add_concluding_options(concluding)
    for step in (measuring, concluding):
        step.add_argument("--gpu", action="store_true", help="the GPU cases, which must run")
        command_line.add_common_options(step, "results/nightly")
    options = parser.parse_args(command_line.words())
    options.lane = command_line.lane_of(options.gpu, options.name)
    gh.hand_over_token()

    git.require_history()
    # In CI, an earlier step may have changed a file on purpose.
    if git.is_dirty() and not os.environ.get("CI"):
        raise JobError("the nightly job measures commits; commit or stash your changes")
    return shard.measure(options) if options.step == "measure" else conclusion.conclude(options)


if __name__ == "__main__":
    command_line.run(main)
