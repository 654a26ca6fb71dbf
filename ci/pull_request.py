#!/usr/bin/env python3
"""The pull-request job. `measure` runs the branch's code and needs no token; `comment` holds the
token and runs none of it."""

import argparse
import shutil

import command_line
import comment
import driver
import gh
import git
import github
import markdown
from command_line import JobError


def compare(options: argparse.Namespace, for_driver: list[str], lane: str) -> int:
    pull = github.event().get("pull_request")
    if pull and pull["head"]["sha"] != git.head():
        raise JobError("check out the pull request's head commit, not its merge with the target")
    if pull and options.gpu and comment.is_from_fork(pull):
        raise JobError("the GPU cases run only for a branch of the same repository")
    target = options.base or (f"refs/remotes/origin/{pull['base']['ref']}" if pull else "origin")
    base, head = git.merge_base(target), "." if git.is_dirty() and not pull else git.head()

    result = options.out / f"{lane}.json"
    answer = driver.compare(options.tare, base, head, for_driver, result)
    if answer.error:
        raise JobError(answer.error)
    text = driver.report(options.tare, result, options.out / lane)
    github.write_summary([markdown.without_images(text)])
    print(f"Report: {options.out / lane / 'index.html'}", flush=True)
    return answer.status


def measure(options: argparse.Namespace, for_driver: list[str]) -> int:
    lane = command_line.lane_of(options.gpu, options.name)
    options.out.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(options.out / lane, ignore_errors=True)
    (options.out / f"{lane}.json").unlink(missing_ok=True)
    (options.out / f"{lane}.error").unlink(missing_ok=True)
    try:
        required = ["--require-gpu"] if options.gpu else []
        built = [f"--build={options.build}"] if options.build else []
        return compare(options, required + built + for_driver, lane)
    except JobError as error:
        (options.out / f"{lane}.error").write_text(str(error), encoding="utf-8")
        github.write_summary([comment.no_result(lane, str(error))])
        raise


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    steps = parser.add_subparsers(dest="step", required=True)
    measuring = steps.add_parser(
        "measure",
        help="compare the checkout with its merge base; publishes nothing",
        epilog="Other options go to `tare compare`.",
        allow_abbrev=False,
    )
    measuring.add_argument("--base", metavar="REV", help="the target branch (default: origin's)")
    measuring.add_argument("--build", metavar="CMD", help="builds a revision (default: CMake)")
    measuring.add_argument("--gpu", action="store_true", help="the GPU cases must run")
    commenting = steps.add_parser("comment", help="publish the plots and update the comment")
    command_line.add_publishing_options(commenting)
    for step in (measuring, commenting):
        command_line.add_common_options(step, "results/pull-request")

    options, for_driver = parser.parse_known_args(command_line.words())
    if options.step == "measure":
        return measure(options, for_driver)
    if for_driver:
        parser.error(f"unrecognized arguments: {' '.join(for_driver)}")
    gh.hand_over_token()
    repository = github.Repository(options.repository, options.author)
    comment.post(options.tare, options.out, repository, options.name)
    return command_line.PASSED


if __name__ == "__main__":
    command_line.run(main)
