"""The end of a night: the data branch takes its results, and the issue its trouble."""

import hashlib
import shutil
from argparse import Namespace
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

import anchor
import data_branch
import driver
import findings
import git
import github
import issue
import markdown
import memory
import nightly_baselines
from command_line import PASSED, UNPROVEN, JobError, is_gpu, worst
from memory import Lane, Memory
from night import Night, join

# The address of a path on the data branch, given "raw" or "blob". A rehearsal has none.
Address = Callable[[str, str], str | None]


_RETIRED_AFTER = timedelta(days=7)


def _stored_name(night: Night, kind: str) -> str:
    """The same for the same result, so that concluding a night twice stores it once."""
    digest = hashlib.sha256(night.file(kind).read_bytes()).hexdigest()
    return f"{night.results[kind]['date'][:10]}-{night.commit[:12]}-{digest[:8]}"


def _append_results(night: Night, data: data_branch.DataBranch) -> None:
    """The history needs the earlier runs. Nothing needs the earlier comparisons."""
    for kind in night.results:
        name = f"{night.lane}/{_stored_name(night, kind)}.json"
        if kind == "run":
            (data.root / "results" / night.lane).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(night.file(kind), data.root / "results" / name)
        else:
            data.add(f"paired/{name}", night.file(kind))


def _draw_history(tare: str, night: Night, root: Path) -> None:
    steps, drawn = night.folder / "history.json", night.folder / "history"
    results = root / "results" / night.lane
    run = night.results["run"]
    metric = ":".join(run[key] for key in ("metric", "better") if key in run) or "real_time"
    driver.require(tare, "history", results, "--json", steps, f"--metric={metric}")
    shutil.rmtree(drawn, ignore_errors=True)
    driver.report(tare, steps, drawn)
    shutil.rmtree(root / "history" / night.lane, ignore_errors=True)
    shutil.copytree(drawn, root / "history" / night.lane)


def _draw_failures(tare: str, night: Night, root: Path, address: Address) -> list[str]:
    """Only a night in trouble leaves plots behind."""
    reports = []
    for kind in ("paired", "run"):
        if night.statuses.get(kind, PASSED) != PASSED:
            path = f"reports/{night.lane}/{_stored_name(night, kind)}"
            url = address("raw", path)
            text = driver.report(tare, night.file(kind), root / path, url)
            (root / path / "index.html").unlink(missing_ok=True)
            reports.append(issue.report(kind, text if url else markdown.without_images(text)))
    return reports


def _remember(night: Night, lane: Lane) -> None:
    run, paired = night.results.get("run"), night.results.get("paired")
    if night.suites:
        anchor.advance(lane, night.commit, anchor.last_update(night.commit, night.suites), paired)
    lane.findings += [finding for finding in night.findings if finding not in lane.findings]
    if run and paired:
        lane.findings = findings.unresolved(lane.findings, run, paired)
    if run and any("time" in case for case in run["cases"]):
        lane.measured = run["date"]


def _gpu_lane(night: Night) -> str:
    """The one with the night's name."""
    return "gpu" + night.lane[3:]


def _expect_lanes(remembered: Memory, night: Night, expects_gpu: bool) -> None:
    """A lane that no longer runs, as after a change of the matrix, must not keep the issue open."""
    now = memory.now()
    remembered.lane(night.lane).concluded = now
    gpu = remembered.lane(_gpu_lane(night))
    if not expects_gpu:
        gpu.measured, gpu.trouble = None, []
    elif gpu.measured is None:
        gpu.measured = now
    for lane in remembered.lanes.values():
        lane.concluded = lane.concluded or now
        if memory.age(lane.concluded) > _RETIRED_AFTER:
            lane.trouble = []


def _record(options: Namespace, night: Night, root: Path, address: Address) -> Memory:
    """A fault in the baselines or the reports is trouble to tell of, and loses no result."""
    remembered = memory.read(root)
    lane = remembered.lane(night.lane)
    _remember(night, lane)
    _expect_lanes(remembered, night, is_gpu(night.lane) or options.gpu_days is not None)

    reports = []
    if run := night.results.get("run"):
        try:
            nightly_baselines.record(
                options.tare, root, remembered, options.name, run, night.results.get("paired")
            )
        except JobError as error:
            night.errors["baseline"] = str(error)
    try:
        reports = _draw_failures(options.tare, night, root, address)
        if run:
            _draw_history(options.tare, night, root)
    except JobError as error:
        night.errors["report"] = str(error)

    history = address("blob", f"history/{night.lane}/report.md") if run else None
    links = {name: url for name, url in (("Log", github.run_url()), ("History", history)) if url}
    lane.trouble = [] if night.status() == PASSED else [issue.summary(night, lane, links), *reports]
    memory.write(root, remembered)
    return remembered


def _drop_old_plots(data: data_branch.DataBranch, remembered: Memory) -> None:
    """Those that the issue no longer shows. `tare report` can draw them again from the results."""
    shown = "".join(text for lane in remembered.lanes.values() for text in lane.trouble)
    data.remove(lambda file: file.startswith("reports/") and str(Path(file).parent) not in shown)


def conclude(options: Namespace) -> int:
    repository = github.Repository(options.repository, options.author) if options.publish else None
    night = join(options.tare, options.lane, git.head(), options.out / options.lane)

    def address(view: str, path: str) -> str | None:
        return repository.url(f"{view}/{data_branch.NAME}/{path}") if repository else None

    def record(root: Path) -> Memory:
        _append_results(night, data)
        remembered = _record(options, night, root, address)
        _drop_old_plots(data, remembered)
        return remembered

    def stale(remembered: Memory) -> list[str]:
        return issue.stale_gpu(remembered.lane(_gpu_lane(night)), options.gpu_days)

    def trouble(remembered: Memory) -> list[str]:
        lanes = sorted(remembered.lanes.items())
        return stale(remembered) + [text for _, lane in lanes for text in lane.trouble]

    reports = [f"reports/{night.lane}/{_stored_name(night, kind)}" for kind in night.results]
    own = [f"{folder}/{night.lane}" for folder in ("results", "history")]
    own.append(nightly_baselines.home(options.name) + nightly_baselines.FOLDER)
    with data_branch.clone(*own, *reports) as data:
        subject = f"Add the {night.lane} night of {night.commit[:12]}"
        stores = options.publish or options.store
        remembered = data.publish(subject, record) if stores else record(data.root)

        sections = trouble(remembered)
        draft = options.out / "issue.md"
        draft.write_text(markdown.joined(sections, github.BODY_LIMIT), encoding="utf-8")
        print(f"The issue's text: {draft}" if sections else "All is well.", flush=True)
        github.write_summary(sections or [f"All is well at {night.commit}."])
        if repository:
            repository.keep_issue(issue.TITLE, issue.MARKER, sections)
            # Another lane may have concluded meanwhile, and this text have replaced its newer one.
            while data.catch_up():
                repository.keep_issue(issue.TITLE, issue.MARKER, trouble(memory.read(data.root)))
    return worst(night.status(), UNPROVEN if stale(remembered) else PASSED)
