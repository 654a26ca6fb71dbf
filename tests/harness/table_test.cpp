#include "report/table.hpp"

#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "report/printable.hpp"

namespace tare::report {
namespace {

TEST(Printable, SpellsOutWhatCouldMislead) {
  EXPECT_EQ(printable("a\u202e\u202cb\u2066\u2069\u200b\u0085"),
            R"(a\u202e\u202cb\u2066\u2069\u200b\x85)");
  EXPECT_EQ(printable("\xff\xc0\xaf\xed\xa0\x80\xe2\x82"), R"(\xff\xc0\xaf\xed\xa0\x80\xe2\x82)");
  EXPECT_EQ(columns_of_text("größe 行列"), 10U);
}

TEST(Printable, LeavesNothingToSpellOutInAnyBytes) {
  std::mt19937 random(1);
  for (int trial = 0; trial != 2000; ++trial) {
    std::string bytes(random() % 12, ' ');
    for (char& byte : bytes) byte = static_cast<char>(random());
    for (const std::string& text : {printable(bytes), clipped(bytes, 5)}) {
      ASSERT_EQ(printable(text), text);
      ASSERT_TRUE(std::ranges::none_of(text, [](unsigned char byte) { return byte < ' '; }));
    }
  }
}

TEST(Table, FitsAnyWidthAndLosesNoLetter) {
  std::mt19937 random(2);
  const std::array<const char*, 5> pieces = {"q", "q", "q", " ", "行"};
  for (int trial = 0; trial != 200; ++trial) {
    std::ptrdiff_t letters = 0;
    const auto text = [&](std::size_t most) {
      std::string made;
      for (std::size_t left = random() % most; left != 0; --left) made += pieces.at(random() % 5);
      letters += std::ranges::count(made, 'q');
      return made;
    };
    std::vector<Row> rows = {{{"verdict", "case", "a", "b", "c"}}};
    for (int k = 0; k != 3; ++k)
      rows.push_back({{"regressed", text(300), text(10), text(30), text(100)}, {}, {text(300)}});
    const Style style{.width = 40 + random() % 100};
    const std::string table = tabulate(rows, style);
    ASSERT_EQ(std::ranges::count(table, 'q'), letters) << table;
    std::istringstream lines(table);
    for (std::string line; std::getline(lines, line);)
      ASSERT_LE(columns_of_text(line), style.width) << table;
  }
}

}  // namespace
}  // namespace tare::report
