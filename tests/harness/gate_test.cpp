#include "judge/gate.hpp"

#include <gtest/gtest.h>

#include <random>

#include "report/document.hpp"
#include "report/text.hpp"

namespace tare::testing::gates {
namespace {

using enum Verdict;

Case with(Verdict verdict, const std::vector<NoteCode>& codes = {}) {
  Case item{.info = {"suite", "case"}, .assessment = {verdict}};
  for (const NoteCode code : codes) item.assessment.notes.push_back({code, "why"});
  if (verdict == failed) item.head.outcome = Outcome::failed;
  return item;
}

Case counted_case(const std::vector<NoteCode>& codes = {}) {
  Case item = with(unchanged, codes);
  item.head.counts["instructions"] = 10;
  return item;
}

tare::Run run_of(std::vector<Case> cases) {
  tare::Run run;
  run.cases = std::move(cases);
  return run;
}

/// Such as "1 regressed failed".
std::string summary(const Gate& gate) {
  std::string text = std::to_string(static_cast<int>(gate.status));
  for (const Note& reason : gate.reasons) text += " " + reason.spelling();
  return text;
}

std::string gate_of(std::vector<Case> cases, std::set<std::string> fail_on = {}) {
  return summary(judge::gate(run_of(std::move(cases)), {std::move(fail_on)}));
}

TEST(Gate, GivesTheFirstStatusThatFitsAndEveryReason) {
  for (const Verdict good : {unchanged, improved}) {
    EXPECT_EQ(gate_of({with(good), with(missing), with(inconclusive), with(skipped)}), "0");
  }
  EXPECT_EQ(gate_of({with(fresh), with(missing), with(skipped)}), "0");
  EXPECT_EQ(gate_of({with(unchanged), with(regressed)}), "1 regressed");
  EXPECT_EQ(gate_of({with(failed), with(over_budget)}), "1 over-budget failed");
  EXPECT_EQ(gate_of({with(unchanged), with(failed)}), "3 failed");
  EXPECT_EQ(gate_of({with(inconclusive), with(skipped), with(missing)}), "3 nothing-shown");
  EXPECT_EQ(gate_of({}), "3 nothing-shown");
  tare::Run cut = run_of({with(regressed)});
  cut.complete = false;
  EXPECT_EQ(summary(judge::gate(cut)), "130 incomplete regressed");
}

TEST(Gate, TakesNoReferenceKernelOrNewCaseAsEvidenceForTheRest) {
  Case reference = with(unchanged);
  Case kernel = with(unchanged);
  reference.info.reference = kernel.info.kernel = true;
  for (const Case& other : {reference, kernel, with(fresh)}) {
    EXPECT_EQ(gate_of({other, with(inconclusive)}), "3 all-undecided");
    EXPECT_EQ(gate_of({other, with(inconclusive, {NoteCode::time_not_gated})}), "0");
  }
  Case within_budget = with(fresh);
  within_budget.assessment.budget = Budget{{1.05}};
  reference.info.alone = true;
  for (const Case& other : {reference, within_budget}) {
    EXPECT_EQ(gate_of({other, with(inconclusive)}), "0");
  }
}

TEST(Gate, FailsOnEachThingThatIsAskedForAndOnNoOther) {
  const std::vector<std::pair<std::string, Case>> causes = {
      {"inconclusive", with(inconclusive)},
      {"missing", with(missing)},
      {"missing", with(skipped, {NoteCode::no_longer_measured, NoteCode::no_gpu})},
      {"instructions", counted_case({NoteCode::more_instructions})}};
  for (const auto& [cause, item] : causes) {
    for (const char* word : {"inconclusive", "missing", "instructions", "no-baseline"}) {
      EXPECT_EQ(gate_of({counted_case(), item}, {word}), word == cause ? "1 fail-on" : "0") << word;
    }
  }
}

TEST(Gate, OnInstructionsNeedsCountsOnBothSides) {
  const Case unmatched = counted_case({NoteCode::instructions_unmatched});
  EXPECT_EQ(gate_of({with(unchanged)}, {"instructions"}), "3 nothing-counted");
  EXPECT_EQ(gate_of({unmatched}, {"instructions"}), "3 nothing-counted");
  EXPECT_EQ(gate_of({unmatched, counted_case()}, {"instructions"}), "0");
}

TEST(Gate, LeavesToTheMergeWhatAShardCannotKnow) {
  tare::Run run = run_of({counted_case({NoteCode::instructions_unmatched})});
  run.base = "old";
  EXPECT_EQ(summary(judge::gate(run)), "3 no-common-case");
  run.shard = {1, 2};
  EXPECT_EQ(summary(judge::gate(run, {{"instructions"}})), "0");
  run.cases.clear();
  EXPECT_EQ(summary(judge::gate(run)), "0 empty-shard");
}

TEST(Gate, ABaselineMayHaveRegressedAndMustBeWhole) {
  const auto of = [](const Case& item) {
    return summary(judge::baseline_gate(run_of({item}), {}));
  };
  EXPECT_EQ(of(with(regressed)), "0");
  EXPECT_EQ(of(with(failed)), "3 failed");
  EXPECT_EQ(of(with(skipped)), "3 nothing-shown");
  EXPECT_EQ(of(with(inconclusive, {NoteCode::few_samples})), "3 too-few-launches");
}

TEST(Gate, IsWhatTheTerminalAndTheReportShowForAnyRunAndOptions) {
  std::mt19937 random(1);
  std::set<Status> seen;
  for (int trial = 0; trial != 2000; ++trial) {
    tare::Run run;
    for (auto left = random() % 4; left != 0; --left) {
      Case& item =
          run.cases.emplace_back(with(static_cast<Verdict>(random() % verdict_names.size())));
      item.info.name = std::to_string(left);
      if (random() % 2 == 0) item.base.emplace();
      if (random() % 4 == 0) item.info.machine.gpu = "none";
    }
    run.complete = random() % 10 != 0;
    run.base = random() % 2 == 0 ? "old" : "";
    if (random() % 4 == 0) run.notes.push_back({NoteCode::no_baseline, "none"});
    judge::Strictness strictness{{}, random() % 3 == 0};
    for (const char* word : {"inconclusive", "missing", "instructions", "no-baseline"}) {
      if (random() % 4 == 0) strictness.fail_on.insert(word);
    }
    const Gate gate = run.gate.emplace(judge::gate(run, strictness));
    seen.insert(gate.status);
    const std::string table = report::verdict_table(run, {});
    const std::string page = report::markdown(report::document_of(run), "");
    ASSERT_EQ(table.find("\nPASS") != std::string::npos, gate.passed()) << table;
    ASSERT_EQ(page.starts_with("### ❌"), !gate.passed()) << page;
    ASSERT_EQ(gate.reasons.empty(), gate.passed());
  }
  EXPECT_EQ(seen.size(), 4U);
}

TEST(Notes, EachCodeHasASpellingOfItsOwnAndATextThatCanBeFilledIn) {
  int codes = 0;
  const auto check = [&](NoteCode code, const std::string& spelling) {
    ++codes;
    EXPECT_EQ(stored_note(spelling, "").code, code) << spelling;
    EXPECT_FALSE(note(code, 1.0, 2.0, 3.0, 4.0, 5.0).message.empty()) << spelling;
  };
#define NOTE(name, spelling, ...) check(NoteCode::name, spelling);
#include "model/notes.def"
#undef NOTE
  EXPECT_GT(codes, 50);
}

}  // namespace
}  // namespace tare::testing::gates
