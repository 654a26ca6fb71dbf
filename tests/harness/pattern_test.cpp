#include "model/pattern.hpp"

#include <gtest/gtest.h>

#include <random>
#include <regex>

#include "model/error.hpp"

namespace tare {
namespace {

// Released budgets and filters were read by std::regex.
TEST(Patterns, MatchWhatEcmaScriptMatches) {
#ifdef _LIBCPP_VERSION
  GTEST_SKIP() << "the std::regex of libc++ refuses some of these escapes";
#endif
  const std::vector<std::string> atoms = {
      "a",   "b",   "<",     "/",    ".",      "\\.",    "\\<",     "\\>",
      "\\'", "\\d", "\\w",   "\\W",  "\\\\",   "\\/",    "\\-",     "\\h",
      "\\z", "\\Q", "\\v",   "[ab]", "[^a]",   "[\\<1]", "(a|b)",   "[^]",
      "[]",  "\\[", "\\x61", "\\n",  "(?:a<)", "[a-z]",  "\\u0062", "[[:alpha:]]"};
  const std::vector<std::string> endings = {"",    "",   "",  "*", "+",    "?",
                                            "{2}", "*?", "$", "|", "(?!a)"};
  const std::string letters = "aab<>'/.1\\-hzQ[\n\v";
  std::mt19937 random(1);
  int matched = 0;
  for (int trial = 0; trial != 2000; ++trial) {
    std::string expression = trial % 3 == 0 ? "^" : "";
    for (int k = trial % 4; k >= 0; --k) {
      expression += atoms[random() % atoms.size()];
      expression += endings[random() % endings.size()];
    }
    const Pattern pattern(expression);
    const std::regex standard(expression);
    for (std::string name; name.size() != 8; name += letters[random() % letters.size()]) {
      ASSERT_EQ(pattern.matches(name), std::regex_search(name, standard))
          << expression << " on " << ::testing::PrintToString(name);
      matched += pattern.matches(name) ? 1 : 0;
    }
  }
  EXPECT_GT(matched, 2000);
  EXPECT_LT(matched, 14000);
}

TEST(Patterns, ThatWouldNeverFinishAreRefused) {
  for (const char* expression : {"(.*)*x", "(a+)+x", "(a|aa)*x", "(.*a){20}x", "^(\\w+\\s?)*x"}) {
    EXPECT_THROW(Pattern(expression).matches(std::string(200, 'a')), InputError) << expression;
  }
}

TEST(Patterns, SurviveANameOfAnyLength) {
  const std::string name(2'000'000, 'a');
  EXPECT_TRUE(Pattern("^.*a$").matches(name));
  EXPECT_THROW(Pattern("^(a|b)*c").matches(name), InputError);
}

TEST(Patterns, MatchExactlyAnyName) {
  for (int letter = 1; letter != 256; ++letter) {
    const std::string name = std::string("a") + static_cast<char>(letter) + "[]b\\";
    EXPECT_TRUE(Pattern(Pattern::exactly(name)).matches(name)) << letter;
  }
  EXPECT_FALSE(Pattern(Pattern::exactly("a.c")).matches("abc"));
}

}  // namespace
}  // namespace tare
