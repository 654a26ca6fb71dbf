"""Budgets on machine classes that they were, and were not, measured on."""

import json
import re
import shlex
import shutil

from driver import BUILD, ROOT, TOY, DriverTest, codes, with_verdict

SLOW = "sum/rank:6/count:1000/view"
UNSEEN = {"TARE_CPU": "A CPU that nobody has seen"}


class Classes(DriverTest):
    def setUp(self):
        super().setUp()
        self.toy = self.copy_of(TOY, "it's here/toy", TOY_FROM=6, TOY_STAR=1)
        self.chosen = (self.toy, "--filter", "^sum/rank:[56]")
        self.machine = self.cases("run", *self.chosen)[SLOW]["machine"]
        self.budgets({"overhead": 100}, {"machines": [self.machine], "overhead": 4})

    def fake_the_compiler(self):
        """The suite names its compiler in a string, which this changes to version 99."""
        name = self.machine["compiler"].encode()
        self.toy.write_bytes(self.toy.read_bytes().replace(name + b"\0", name[:-2] + b"99\0"))

    def assert_shown_and_not_gated(self, env):
        cases = self.cases("run", *self.chosen, env=env)
        self.assertNotEqual(cases[SLOW]["machine"], self.machine)
        self.assertEqual([name for name, case in cases.items() if codes(case)], [SLOW])
        self.assertRegex(self.done.stdout, rf"{SLOW}.*\n.*other machine classes are held to 4")

    def test_the_tight_rule_gates_on_its_class_and_not_on_another_cpu_or_compiler(self):
        cases = self.cases("run", *self.chosen, status=1)
        self.assertEqual(with_verdict(cases, "over-budget"), [SLOW])
        self.assert_shown_and_not_gated(UNSEEN)
        self.fake_the_compiler()
        self.assert_shown_and_not_gated({})

    def test_the_printed_command_adopts_budgets_for_this_class(self):
        (self.folder / "baselines/budgets.json").rename(self.folder / "my rules.json")
        chosen = (*self.chosen, "--budgets", "my rules.json")
        self.cases("run", *chosen, env=UNSEEN)
        (command,) = re.findall(r"\S+ (baseline update .*)", self.done.stdout)
        self.tare("report", "out.json", "--out", "report")
        self.assertIn("miss a budget", (self.folder / "report/report.md").read_text())
        self.assertIn("held to 4", (self.folder / "report/index.html").read_text())

        self.tare(*shlex.split(command), *self.chosen[1:], env=UNSEEN)
        cases = self.cases("run", *chosen, "--threshold", "100%", env=UNSEEN)
        self.assertLess(cases[SLOW]["budget"]["overhead"], 100)
        self.assertNotIn("baseline update", self.done.stdout)
        self.assertEqual(self.cases("run", *chosen, status=1)[SLOW]["budget"]["overhead"], 4)

    def test_same_toolchain_keeps_the_baseline_of_another_compiler_from_gating(self):
        self.budgets({"overhead": 100})
        sound = self.copy_of(TOY, "sound/toy", TOY_STAR=1)
        self.tare("baseline", "update", sound, *self.chosen[1:])
        self.cases("run", *self.chosen, "--same-toolchain", status=1)
        self.fake_the_compiler()
        self.assertIn(SLOW, with_verdict(self.cases("run", *self.chosen, status=1), "regressed"))
        self.assertEqual(
            self.cases("run", *self.chosen, "--same-toolchain")[SLOW]["verdict"], "new"
        )

    def test_a_malformed_value_names_its_rule(self):
        self.budgets({"overhead": 2}, {"machines": "gcc 12", "overhead": 1.05})
        self.assertRegex(self.tare("run", TOY, status=2).stderr, r'rules\[1\]: "machines" must')


class Bundled(DriverTest):
    def test_only_rules_for_named_classes_are_tight(self):
        rules = json.loads((ROOT / "baselines/budgets.json").read_text())["rules"]
        for rule in (rule for rule in rules if rule["suite"] == "core" and "overhead" in rule):
            self.assertEqual(rule["overhead"] < 2, "machines" in rule, rule)

    def test_the_wide_rules_fail_each_of_the_five_faults(self):
        suite = shutil.copy(BUILD / "suites/faulty", self.folder / "core")
        faults = [
            "call/distance/floats:200/by-value",
            "callable/voxel/type:int/template",
            "reinterpret/sum/elements:10000/type:float/reinterpreted",
            "reset/cpu/elements:10000/value:non-zero/fill",
            "view/pointer/rank:5/layout:contiguous/view",
        ]
        sound = "view/pointer/rank:4/layout:contiguous/view"
        chosen = ("--filter", "|".join([*faults, sound]), "--axis", "floats=200")
        budgets = ("--budgets", ROOT / "baselines/budgets.json")
        cases = self.cases("run", suite, *chosen, *budgets, status=1, env=UNSEEN)
        self.assertEqual(with_verdict(cases, "over-budget"), faults)
        self.assertEqual(with_verdict(cases, "new"), [sound])
