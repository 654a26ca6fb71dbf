"""`tare report`: its files, with and without matplotlib. The wording is tested in harness/."""

import base64
import html
import json
import re
import shutil
import subprocess
import sys

from driver import BUILD, ROOT, TARE, DriverTest
from test_history import case, day

HOSTILE = "_../$\\bad{$ <script>@name #12 | `\n"


def variant(family, name, axes, ratio=1.0, **fields):
    estimate = {"ratio": ratio, "low": ratio * 0.99, "high": ratio * 1.01}
    return case(f"{family}/{axes}/{name}", 10, family=family, variant=name, axes=axes) | {
        "verdict": "regressed" if ratio > 1 else "unchanged",
        "overhead": estimate,
        "change": estimate | {"basis": "paired", "threshold": 0.03},
        **fields,
    }


class ReportTest(DriverTest):
    def result(self, *cases):
        (self.folder / "in.json").write_text(json.dumps({"format": 1, "cases": cases}))

    def report(self, *arguments, file="in.json", **options):
        self.done = self.tare("report", file, "--out", "out", *arguments, **options)
        self.plots = sorted(path.name for path in (self.folder / "out").glob("*.png"))
        self.page = (self.folder / "out/index.html").read_text()
        return (self.folder / "out/report.md").read_text()

    def test_every_plot_is_drawn_linked_and_embedded_whatever_the_names(self):
        budget = {"overhead": 1.05, "status": "over"}
        self.result(
            *(variant(HOSTILE, HOSTILE, {"rank": r, HOSTILE: HOSTILE}, r / 3) for r in (3, 4, 5)),
            variant("sum", "wrapped", {HOSTILE: HOSTILE}, 2, verdict="over-budget", budget=budget),
            variant("reset", HOSTILE, {"elements": 100}, bandwidth={"gb_per_s": 5}),
        )
        for name in ("matplotlib.py", "json.py", "tare_plots.py"):
            (self.folder / name).write_text("raise SystemExit('imported from the working folder')")
        text = self.report("--image-base", "https://example.com/7/", env={"PYTHONPATH": ":."})
        names = ["access.png", "bandwidth.png", "budgets.png", "changes.png", "rank.png"]
        self.assertEqual(self.plots, names, self.done.stderr)
        self.assertEqual(sorted(re.findall(r"!\[.*\]\(https://example.com/7/(.*)\)", text)), names)
        self.assertIn("rank 4 and up", text)
        self.assertNotIn("<script", self.page)
        self.assertEqual(
            {base64.b64decode(data) for data in re.findall(r'src="[^,]*,(.*)"', self.page)},
            {(self.folder / "out" / name).read_bytes() for name in names},
        )

    def test_a_markdown_parser_shows_every_name_as_it_is(self):
        names = ["`", "``a", "a`", "`a` `b`", "a```b``c", "a|b", "`|`", "<b>*a*_b_</b>", "a\\"]
        notes = [[{"code": "new-call", "message": f"calls {name} here"}] for name in names]
        self.result(
            *(
                variant("f", "v", {"k": str(k)}, 2)
                | {"name": name, "family": name, "notes": notes[k]}
                for k, name in enumerate(names)
            )
        )
        text = self.report(env={"TARE_PYTHON": "none"})
        page = subprocess.check_output(["cmark-gfm", "-e", "table"], input=text, text=True)
        rows = re.findall(
            r"<tr>\n<td><code>(.*)</code></td>\n(?:.*\n){3}<td>calls <code>(.*)</code> here", page
        )
        self.assertEqual([tuple(map(html.unescape, row)) for row in rows], [(n, n) for n in names])

    def test_plots_against_size_have_the_bases_curve(self):
        def sized(size, **base):
            time = {"time": {"ns": 10, "low": 10, "high": 10}}
            return variant("f", "v", {"elements": size}, bandwidth={"gb_per_s": 6}, **time, **base)

        cases = [
            sized(1, base={"bandwidth": {"gb_per_s": 9}}),
            sized(2, base={"time": {"ns": 20}}),
            sized(3),
        ]
        code = f"""from tare_plots.rates import bandwidth
(axes,) = bandwidth({{"cases": {cases}}}).axes
print([[*map(float, line.get_ydata())] for line in axes.lines[:2]], axes.get_ylim()[1] > 9)"""
        curves = subprocess.check_output([sys.executable, "-Bc", code], cwd=ROOT / "scripts")
        self.assertEqual(curves.decode(), "[[6.0, 6.0, 6.0], [9.0, 3.0, nan]] True\n")

    def test_a_change_that_rounds_to_nothing_has_no_sign(self):
        ratios = [0.999, 0.9996, 1, 1.0004, 1.001]
        code = f"from tare_plots.canvas import as_change; print(*map(as_change, {ratios}))"
        labels = subprocess.check_output([sys.executable, "-Bc", code], cwd=ROOT / "scripts")
        self.assertEqual(labels.decode().split(), ["−0.1%", "0", "0", "0", "+0.1%"])

    def test_a_history(self):
        for k in range(12):
            head = {"format": 1, "date": day(k), "commit": f"${k}{HOSTILE}"}
            run = head | {"cases": [case(HOSTILE, 200 if k >= 6 else 100)]}
            (self.folder / f"{k}.json").write_text(json.dumps(run))
        self.tare("history", ".", "--json", "in.json", status=1)
        text = self.report()
        self.assertIn("history.png", self.plots, self.done.stderr)
        self.assertIn("](history.png)", text)
        self.assertIn("1 case got worse at run 7", text)

    def test_without_python_the_text_says_how_to_get_plots_and_old_ones_go(self):
        self.result(variant("a", "b", {}))
        self.report()
        self.assertNotEqual(self.plots, [])
        text = self.report(env={"TARE_PYTHON": "no-such-python"})
        self.assertEqual((self.plots, len(text.splitlines())), ([], 3))
        for said in (text, self.page, self.done.stderr):
            self.assertIn("python3-matplotlib", said)

    def test_a_moved_installation_draws_with_a_python_on_path_that_cannot(self):
        install = ["cmake", "--install", BUILD / "harness", "--prefix", self.folder / "first"]
        subprocess.run(install, check=True, capture_output=True)
        moved = (self.folder / "first").rename(self.folder / "second place")
        (moved / "bin/python3").symlink_to(shutil.which("false"))
        self.result(variant("a", "b", {}))
        command = [moved / "bin" / TARE.name, "report", "in.json", "--out", "out"]
        alone = {"PATH": str(moved / "bin")}
        subprocess.run(command, cwd=self.folder, env=alone, check=True, capture_output=True)
        self.assertTrue((self.folder / "out/changes.png").exists())
        self.assertTrue((moved / "share/tare/tare_site/history.js").exists())

    def test_a_file_without_verdicts_is_refused(self):
        for text, why in [
            (json.dumps({"format": 1, "cases": [case("a", 1)]}), "no verdicts"),
            ('{"format": 1, "cases": [', "cut off"),
        ]:
            (self.folder / "in.json").write_text(text)
            self.assertIn(why, self.tare("report", "in.json", "--out", "out", status=2).stderr)
            self.assertFalse((self.folder / "out").exists())
