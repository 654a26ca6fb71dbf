#include <gtest/gtest.h>
#include <unistd.h>

#include <regex>

#include "formats/baselines.hpp"
#include "formats/result_files.hpp"
#include "formats/rule_files.hpp"
#include "judge/policy.hpp"
#include "os/files.hpp"

namespace tare::formats {
namespace {

namespace fs = std::filesystem;
using os::read_file;
using os::write_file;

const fs::path released = fs::path(TARE_SOURCE_DIR) / "tests/data/format-1";

class Files : public ::testing::Test {
 protected:
  void TearDown() override { fs::remove_all(folder_); }

  fs::path holding(const std::string& text) {
    write_file(folder_ / "file.json", text);
    return folder_ / "file.json";
  }

  std::string budgets_error(const std::string& text) {
    try {
      read_budgets(holding(text));
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  }

  fs::path folder_ = fs::temp_directory_path() / ("tare-test-" + std::to_string(getpid()));
};

TEST_F(Files, ReleasedFormatsOpenWhole) {
  for (const char* name : {"results.json", "baseline.json", "comparison.json"}) {
    EXPECT_EQ(to_json(read_run(released / name)), read_file(released / name));
    EXPECT_FALSE(baselines_in(read_run(released / name), name).empty());
  }
  EXPECT_EQ(read_budgets(released / "budgets.json").size(), 3U);
  EXPECT_EQ(read_accepted(released / "accepted.json").size(), 2U);
  EXPECT_EQ(to_json(read_history(released / "history.json").value()),
            read_file(released / "history.json"));
}

TEST_F(Files, NotesOfALaterReleaseAreKeptWhole) {
  const std::string text = std::regex_replace(read_file(released / "results.json"),
                                              std::regex(R"("code":")"), "$&later-");
  ASSERT_NE(text.find("later-"), std::string::npos);
  EXPECT_EQ(to_json(read_run(holding(text))), text);
}

TEST_F(Files, AMetricKeepsItsUnitAndItsDirection) {
  for (const char* name : {"real_time", "cpu_time", "items_per_second", "items_per_second:lower",
                           "hits", "hits:higher", "hits:lower"}) {
    tare::Run run = read_run(released / "comparison.json");
    run.metric = parse_metric(name);
    const fs::path file = holding(to_json(run));
    EXPECT_EQ(read_results(file), run) << name;
    EXPECT_EQ(read_results(file, parse_metric(run.metric.name + ":higher")).metric.higher_is_better,
              true);
    EXPECT_THROW(read_results(file, parse_metric("other")), InputError);
    if (run.metric.is_time()) continue;
    EXPECT_THROW(read_results(file, Metric()), InputError) << name;
    EXPECT_THROW(baselines_in(run, file), InputError) << name;
  }
}

TEST_F(Files, AnAcceptanceIsKnownByWhatItSaysAndNotHowItIsTyped) {
  const auto id_of = [&](const std::string& body) {
    return read_accepted(holding(R"({"format":1,"accepted":[{)" + body + "}]}")).at(0).id;
  };
  const std::string plain = R"("pattern":"a","ratio":2,"reason":"b")";
  EXPECT_EQ(id_of(R"("reason": "b", "removed": false, "ratio": 2.0, "pattern": "a")"),
            id_of(plain));
  for (const char* more : {R"(,"allocations":1)", R"(,"removed":true)", R"(,"suite":"s")"}) {
    EXPECT_NE(id_of(plain + more), id_of(plain));
  }
  EXPECT_NE(id_of(R"("pattern":"a","allocations":2,"reason":"b")"), id_of(plain));
  for (const char* faulty : {R"("ratio":2,"reason":"b")", R"("pattern":"a","reason":"b")",
                             R"("pattern":"a","allocations":-1,"reason":"b")",
                             R"("pattern":"a","allocations":"2","reason":"b")"}) {
    EXPECT_THROW(id_of(faulty), InputError) << faulty;
  }
}

TEST_F(Files, AByteOrderMarkAndCrlfChangeNothing) {
  std::string text = "\xef\xbb\xbf";
  for (const char letter : read_file(released / "baseline.json")) {
    text += letter == '\n' ? "\r\n" : std::string(1, letter);
  }
  EXPECT_EQ(read_run(holding(text)), read_run(released / "baseline.json"));
}

TEST_F(Files, WholeNumbersMayHaveAPoint) {
  const std::string text = std::regex_replace(read_file(released / "baseline.json"),
                                              std::regex(R"(":\s?(\d+)([,}]))"), R"(":$1.0$2)");
  ASSERT_NE(text.find(R"("rank":5.0)"), std::string::npos);
  EXPECT_EQ(read_run(holding(text)), read_run(released / "baseline.json"));
}

TEST_F(Files, EveryCutOffFileIsRefused) {
  const std::string text = read_file(released / "baseline.json");
  for (std::size_t length = 0; length + 2 < text.size(); length += 37) {
    EXPECT_THROW(read_run(holding(text.substr(0, length))), InputError) << length;
  }
}

TEST_F(Files, AnyValueOfAWrongTypeIsAnInputErrorOrHarmless) {
  const std::string text = read_file(released / "results.json");
  int refused = 0;
  for (std::size_t at = text.find("\":"); at != std::string::npos; at = text.find("\":", at + 1)) {
    // The old value moves to a key that nothing reads.
    try {
      baselines_in(read_run(holding(std::string(text).insert(at + 2, "[-1],\"moved\":"))), "");
    } catch (const InputError& error) {
      refused += std::string(error.what()).find("file.json") != std::string::npos ? 1 : 1000;
    }
  }
  EXPECT_GT(refused, 100);
  EXPECT_LT(refused, 1000);
}

TEST_F(Files, MalformedBudgetsNameTheCause) {
  const auto rule = [](const std::string& body) {
    return R"({"format":1,"rules":[{)" + body + "}]}";
  };
  const std::vector<std::pair<std::string, std::string>> causes = {
      {"{\n\"format\": 1,\n}", "line 3"},
      {"[]", "expected an object"},
      {R"({"rules":[]})", "\"format\" is missing"},
      {R"({"format":2,"rules":[]})", "format 2 is unknown"},
      {std::string(100, '['), "nested deeper"},
      {rule(R"("overhaed":1.05)"), "rules[0]: unknown key \"overhaed\""},
      {rule(R"("overhead":"1.05")"), "must be a number"},
      {rule(R"("overhead":1,"overhead":2)"), "twice"},
      {rule(R"("allocations":-1)"), "negative"},
      {rule(R"("pattern":"(")"), "not a regular expression"},
      {rule(R"("machines":"gcc 12")"), R"(rules[0]: "machines" must be a list)"},
      {rule(R"("machines":{"cpu":"a"})"), R"(rules[0]: "machines" must be a list)"},
      {rule(R"("machines":[])"), R"(rules[0]: "machines" must be a list of one or more)"},
      {rule(R"("machines":["gcc 12"])"), "rules[0]: machines[0]: expected an object"},
      {rule(R"("machines":[{"cpu":"a"},{}])"), "rules[0]: machines[1]: this names no class"},
      {rule(R"("machines":[{"cpu":null}])"), "rules[0]: machines[0]: this names no class"},
      {rule(R"("machines":[{"cpu":"a","flags":""}])"), R"(machines[0]: "flags" is empty)"},
      {rule(R"("machines":[{"compiler":12}])"), R"(machines[0]: "compiler" must be text)"},
      {rule(R"("machines":[{"CPU":"a"}])"), R"(machines[0]: unknown key "CPU")"},
      {rule(R"("threshold":"3")"), "with its sign"},
      {rule(R"("threshold":0.03)"), "must be text"}};
  for (const auto& [text, cause] : causes) {
    EXPECT_NE(budgets_error(text).find(cause), std::string::npos) << budgets_error(text);
  }
}

TEST_F(Files, AFileOverTheLimitIsRefusedUnread) {
  fs::resize_file(holding(""), 2'000'000'000);
  EXPECT_THROW(read_file(folder_ / "file.json"), InputError);
}

TEST_F(Files, TheLastRuleThatNamesATermWins) {
  const auto rules = read_budgets(holding(R"({"format": 1, "rules": [
      {"overhead": 1.05, "allocations": 0, "provisional": true},  // A comment.
      {"pattern": "slow", "overhead": 2},
      {"pattern": "free$", "allocations": null},
      {"suite": "other", "overhead": 9},
      {"starred": true, "threshold": "5 %"}]})"));
  CaseInfo item;
  item.name = "a/slow/free";
  EXPECT_EQ(judge::terms_for(rules, item).limits.overhead, 2);
  EXPECT_TRUE(judge::terms_for(rules, item).limits.counts.empty());
  EXPECT_FALSE(judge::terms_for(rules, item).provisional);
  EXPECT_FALSE(judge::terms_for(rules, item).threshold);
  item.name = "a/fast";
  item.starred = true;
  EXPECT_EQ(judge::terms_for(rules, item).limits.overhead, 1.05);
  EXPECT_EQ(judge::terms_for(rules, item).threshold, 0.05);
  item.reference = true;
  EXPECT_FALSE(judge::terms_for(rules, item).limits.overhead);
}

TEST_F(Files, WritingGoesThroughALinkAndKeepsIt) {
  fs::create_symlink(holding("old"), folder_ / "link");
  write_file(folder_ / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder_ / "link"));
  EXPECT_EQ(read_file(folder_ / "file.json"), "new");
}

TEST(Names, StayTextInPaths) {
  const fs::path path = baseline_path("top", "../up", {"../cpu", "", "gcc 12", "-O2"});
  EXPECT_EQ(path.parent_path(), "top/up");
  EXPECT_NE(path, baseline_path("top", "../up", {"../cpu", "", "gcc 12", "-O3"}));
}

}  // namespace
}  // namespace tare::formats
