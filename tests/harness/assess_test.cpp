// Each rule of a verdict, on samples that are chosen to lie just on either side of it.
#include "judge/assess.hpp"

#include <gtest/gtest.h>

#include <random>

namespace tare::testing::assessment {
namespace {

using judge::Against;
using judge::Policy;

/// `count` values that rise evenly from `low` to `high`.
std::vector<double> spread(double low, double high, int count = 40) {
  std::vector<double> values(count);
  for (int k = 0; k != count; ++k) values[k] = low + (high - low) * k / (count - 1);
  return values;
}

Observation observed(const std::vector<double>& overheads) {
  Observation seen{.time_samples = std::vector<double>(overheads.size(), 100),
                   .overhead_samples = overheads};
  seen.summarise();
  return seen;
}

Case variant(const std::vector<double>& overheads) {
  return {.info = {.suite = "suite", .name = "case", .starred = true}, .head = observed(overheads)};
}

Case paired(const std::vector<double>& changes) {
  Case item = variant(std::vector<double>(changes.size(), 1));
  item.base = item.head;
  item.change_samples = changes;
  return item;
}

Policy with_entry(const Case& entry) {
  return {.baselines = {{"", "suite", {}, {{"case", entry}}}}};
}

Verdict verdict(const Case& item, const Policy& policy) {
  return judge::assess(item, policy).verdict.value();
}

TEST(Assess, ABaselineCatchesLostThreadsAndHoldsOnlyForItsNumberOfCores) {
  Case threaded = variant(spread(0.52, 0.53));
  Case serial = variant(spread(0.99, 1));
  threaded.info.starred = serial.info.starred = false;
  EXPECT_EQ(verdict(serial, with_entry(threaded)), Verdict::unchanged);

  threaded.head.cores = 2;
  threaded.head.uses_threads = true;
  Policy policy = with_entry(threaded);
  policy.cores = 2;
  EXPECT_EQ(verdict(serial, policy), Verdict::regressed);
  EXPECT_TRUE(has_note(judge::assess(serial, policy).notes, NoteCode::lost_threads));
  for (const int cores : {1, 4}) {
    policy.cores = cores;
    EXPECT_EQ(verdict(serial, policy), Verdict::fresh);
  }
}

TEST(Assess, SwappingTheSidesSwapsRegressedAndImproved) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.02);
  std::map<Verdict, int> seen;
  for (int trial = 0; trial != 500; ++trial) {
    const Policy policy{.against = Against::paired, .tests = 1 + random() % 200};
    Case slower = paired(std::vector<double>(8 + random() % 40, 1));
    Case faster = slower;
    const double change = random() % 4 == 0 ? 1 : 1.2;
    const bool only_when_busy = random() % 3 == 0;
    for (std::size_t k = 0; k != slower.change_samples.size(); ++k) {
      const bool quiet = k < 3;
      const double base = quiet ? 50 : 100;
      const double ratio = (quiet && only_when_busy ? 1 : change) * std::exp(noise(random));
      slower.head.time_samples[k] = base * ratio;
      slower.change_samples[k] = ratio;
      faster.head.time_samples[k] = base;
      faster.change_samples[k] = 1 / ratio;
    }
    // Only a gain can be left open and still pass.
    const auto open_or = [&](const Case& item) {
      const Verdict given = verdict(item, policy);
      return given == Verdict::not_slower ? Verdict::inconclusive : given;
    };
    const Verdict forwards = open_or(slower);
    ASSERT_EQ(open_or(faster), forwards == Verdict::regressed ? Verdict::improved : forwards)
        << trial;
    ++seen[forwards];
  }
  for (const Verdict each : {Verdict::regressed, Verdict::inconclusive, Verdict::unchanged}) {
    EXPECT_GT(seen[each], 20) << name_of(each);
  }
}

TEST(Assess, TheHeadIsOverBudgetOnlyIfTheBaseIsShownToBeWithinIt) {
  Rule rule;
  rule.terms.limits.overhead = 1.5;
  rule.named = {"overhead"};
  for (const auto& [base, expected] : {std::pair(spread(1.3, 1.45), Verdict::over_budget),
                                       {spread(1.3, 1.65), Verdict::inconclusive},
                                       {spread(1.6, 1.7), Verdict::unchanged}}) {
    Case item = paired(spread(1, 1));
    item.head = observed(spread(2, 2.1));
    item.base = observed(base);
    EXPECT_EQ(verdict(item, {.against = Against::paired, .rules = {rule}}), expected);
  }
}

TEST(Assess, DoubtAboutTheBasesOverheadIsVoicedOnlyWhereItDecidesTheVerdict) {
  Rule rule;
  rule.terms.limits.overhead = 1.5;
  rule.named = {"overhead"};
  for (const double change : {1.0, 2.0}) {
    Case item = paired(spread(change, change));
    item.head = observed(spread(2, 2.1));
    item.base = observed(spread(1.3, 1.65));
    const Notes notes = judge::assess(item, {.against = Against::paired, .rules = {rule}}).notes;
    const auto doubts = [](const Note& note) { return note.message.ends_with("over it too"); };
    EXPECT_EQ(std::ranges::any_of(notes, doubts), change == 1.0);
  }
}

TEST(Assess, ABaselinesUncertaintyCountsAgainstAnyDecision) {
  for (const auto& [today, if_certain] : {std::pair(1.0, Verdict::unchanged),
                                          {1.15, Verdict::regressed},
                                          {0.87, Verdict::improved}}) {
    Case entry = variant(spread(1, 1));
    EXPECT_EQ(verdict(variant(spread(today, today)), with_entry(entry)), if_certain);
    entry.head.overhead = Estimate{1, 0.85, 1.15};
    EXPECT_EQ(verdict(variant(spread(today, today)), with_entry(entry)),
              today < 1 ? Verdict::not_slower : Verdict::inconclusive);
  }
}

TEST(Assess, ACaseWhoseVersionOrRoleChangedIsNew) {
  const Case now = variant(spread(3, 3));
  std::vector<Case> entries(4, variant(spread(1, 1)));
  entries[1].info.version = 2;
  entries[2].info.reference = true;
  entries[3].info.kernel = true;
  for (std::size_t k = 0; k != entries.size(); ++k) {
    EXPECT_EQ(verdict(now, with_entry(entries[k])), k == 0 ? Verdict::regressed : Verdict::fresh);
  }
}

TEST(Assess, StoredResultsNeedMoreEvidenceAmongMoreCases) {
  Case item = variant(spread(1.2, 1.5, 12));
  item.base = observed(spread(0.9, 1.15, 12));
  EXPECT_EQ(verdict(item, {.against = Against::stored, .tests = 1}), Verdict::regressed);
  EXPECT_EQ(verdict(item, {.against = Against::stored, .tests = 10'000}), Verdict::inconclusive);
}

TEST(Assess, ALargeStoredChangeIsDecidedOnlyIfTheMiddleHalvesLieApart) {
  Case item = variant({0.5, 1.9, 1.9, 2, 2, 2, 2.1, 2.1});
  item.base = observed({0.9, 0.9, 1, 1, 1, 1.1, 1.1, 4});
  EXPECT_EQ(verdict(item, {.against = Against::stored}), Verdict::regressed);
  item.base = observed({0.9, 0.9, 1, 1, 1, 4, 4, 4});
  EXPECT_EQ(verdict(item, {.against = Against::stored}), Verdict::inconclusive);
}

TEST(Assess, AnAcceptanceMovesOnlyTheUpperLimit) {
  Acceptance twice;
  twice.ratio = 2;
  for (const auto& [change, expected] :
       {std::pair(0.7, Verdict::improved), {1.9, Verdict::unchanged}, {2.1, Verdict::regressed}}) {
    const Policy policy{.against = Against::paired, .accepted = {twice}};
    EXPECT_EQ(verdict(paired(spread(change, change)), policy), expected);
  }
}

TEST(Assess, ACountThatVariesOnEitherSideMustDouble) {
  for (const int varying : {0, 1, 2, 3}) {
    Case item = paired(spread(1, 1));
    item.base->counts_vary = (varying & 1) != 0;
    item.head.counts_vary = (varying & 2) != 0;
    item.base->counts["allocations"] = 2;
    item.head.counts["allocations"] = 3;
    EXPECT_EQ(verdict(item, {.against = Against::paired}),
              varying == 0 ? Verdict::regressed : Verdict::unchanged);
    item.head.counts["allocations"] = 5;
    EXPECT_EQ(verdict(item, {.against = Against::paired}), Verdict::regressed);
  }
}

TEST(Assess, EveryTimeThatCanRaiseAnAlarmHasAShareOfTheFalseAlarms) {
  std::vector<Case> cases(5, paired(spread(1, 1)));
  cases[0].info.reference = true;
  cases[1].info.kernel = true;
  cases[2].head.outcome = Outcome::skipped;
  EXPECT_EQ(judge::count_tests(cases, {}), 2);
  EXPECT_EQ(judge::count_tests(cases, {.gate_time = true}), 3);
  EXPECT_EQ(judge::count_tests(cases, {.against = Against::paired}), 3);
}

}  // namespace
}  // namespace tare::testing::assessment
