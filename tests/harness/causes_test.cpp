#include "causes/causes.hpp"

#include <gtest/gtest.h>

#include "causes/difference.hpp"
#include "causes/source_lines.hpp"
#include "os/files.hpp"
#include "os/scratch.hpp"

namespace tare::testing::explained {
namespace {

using Lines = std::vector<std::string>;

/// A loop of these instructions, run so many times. A call is written "call|CALLEE".
causes::Code loop(const Lines& lines, double count = 1000) {
  causes::Code code;
  code.disassembled = true;
  for (const std::string& line : lines) {
    const std::size_t bar = line.find('|');
    code.executed.push_back({{{"kernel", "a.hpp", 1}},
                             line.substr(0, bar),
                             bar == std::string::npos ? "" : line.substr(bar + 1),
                             count});
    code.instructions += count;
  }
  return code;
}

Lines codes(const causes::Code& base, const causes::Code& head) {
  Lines found;
  for (const Note& note : causes::name_causes(base, head).notes) {
    if (note.code != NoteCode::more_instructions) found.push_back(note.spelling());
  }
  return found;
}

TEST(Causes, EachKindIsNamedAndNoOther) {
  const Lines plain = {"addss (%rdi),%xmm0", "add $0x4,%rdi", "jne"};
  const auto plus = [&](const std::string& line) {
    Lines lines = plain;
    lines.push_back(line);
    return codes(loop(plain), loop(lines));
  };
  EXPECT_EQ(plus("lock addl $0x1,(%rax)"), Lines{"new-atomic"});
  EXPECT_EQ(plus("xchg %eax,(%rdx)"), Lines{"new-atomic"});
  EXPECT_EQ(plus("call|helper"), Lines{"new-call"});
  EXPECT_EQ(plus("call *(%rip)|sin"), Lines{"new-call"});
  EXPECT_EQ(plus("call *0x18(%rbx)|invoke"), Lines{"indirect-call"});
  EXPECT_EQ(plus("jmp *%rax"), Lines{"changed-code"});
  EXPECT_EQ(plus("xchg %ax,%ax"), Lines{"changed-code"});
  EXPECT_EQ(codes(loop({"vaddps (%rdi),%ymm0,%ymm0", "jne"}, 125), loop(plain)),
            Lines{"lost-vectorisation"});
  EXPECT_EQ(codes(loop({"pxor %xmm0,%xmm0", "movaps %xmm1,%xmm2", "jne"}), loop(plain)),
            Lines{"changed-code"});
}

TEST(Causes, TheSameLoopRunMoreOftenHasNoNewCall) {
  const Lines calling = {"call|helper", "lock incl (%rax)", "jne"};
  EXPECT_EQ(codes(loop(calling), loop(calling, 3000)), Lines{"same-code"});
}

TEST(Causes, ListingsLoseTheirAddresses) {
  const auto lines = causes::parse_objdump(
      "0000000000001040 <f>:\n    1040:\tmovss  0xfbc(%rip),%xmm1        # 2004 <x+0x4>\n"
      "    1048:\tjne    1040 <f>\n    104a:\tcall   *0x2f76(%rip)        # 3fc0 <g>\n    "
      "1050:\tmov    0x8(%rax),%rdx\n");
  const std::map<std::uint64_t, std::string> expected = {{0x1040, "movss (%rip),%xmm1"},
                                                         {0x1048, "jne"},
                                                         {0x104a, "call *(%rip)"},
                                                         {0x1050, "mov 0x8(%rax),%rdx"}};
  EXPECT_EQ(lines, expected);
}

TEST(Causes, AnyPartOfAListingCanBeRead) {
  const std::string line = "call *0x2f76(%rip) 40 <f> # 3fc0 <g>";
  for (std::size_t first = 0; first != line.size(); ++first) {
    for (std::size_t length = 0; first + length <= line.size(); ++length) {
      EXPECT_EQ(causes::parse_objdump("10:\t" + line.substr(first, length)).size(), 1U);
    }
  }
}

TEST(Causes, NamesAreShortened) {
  EXPECT_EQ(causes::short_name("std::array<int, 3ul> a::b<c<d>, 2>(int const&) [clone .isra.0]"),
            "a::b");
  EXPECT_EQ(causes::short_name("operator new(unsigned long)"), "operator new");
  EXPECT_EQ(
      causes::short_name("(anonymous namespace)::f()::{lambda(int)#1}::operator()(int) const"),
      "f::lambda::operator()");
}

TEST(Causes, ACallsInclusiveCostIsNotCountedTwice) {
  const causes::Profile profile = causes::parse_callgrind(
      "ob=/x\nfn=f\n0x10 8\ncfn=g\ncalls=4 0x40\n0x10 400\nfn=g'2\n0x40 400\n", 4);
  EXPECT_EQ(profile.instructions, 102);
  EXPECT_EQ(profile.calls.at(0).count, 1);
  EXPECT_EQ(profile.executed.at({"/x", "g"}).at(0x40), 100);
}

TEST(Causes, OtherRegistersAndAnotherOrderAreNoDifference) {
  const causes::Code base = loop({"addss (%rdi),%xmm0", "add $0x4,%rdi", "mov %rax,0x8(%rsp)"});
  Lines head = {"add $0x4,%r9", "mov %rcx,0x18(%rsp)", "addss 0x4(%r9,%rax,4),%xmm3"};
  EXPECT_TRUE(causes::difference(base, loop(head)).empty());
  head.emplace_back("idiv %rcx");
  const auto counts = causes::difference(base, loop(head));
  ASSERT_EQ(counts.size(), 1U);
  EXPECT_EQ(std::tuple(counts[0].instruction, counts[0].before, counts[0].after),
            std::tuple("idiv reg", 0, 1000));
}

TEST(Causes, TheUsersFramesAreBlamedBeforeALibrarysAndTheHarnessNever) {
  const Frame standard{"operator[]", "/usr/include/c++/12/bits/stl_vector.h", 1};
  const Frame library{"coeff", "/usr/include/eigen3/Eigen/Core.h", 2};
  const Frame own{"Grid::at", "/src/grid.hpp", 3};
  const Frame loop{"timed_loop", "/opt/include/tare/suite/family.hpp", 4};
  EXPECT_EQ(causes::to_blame({standard, library, own, loop}), Place{own});
  EXPECT_EQ(causes::to_blame({standard, library, loop}), Place{library});
  EXPECT_EQ(causes::to_blame({standard, loop, {"tare::suite::detail::timed_loop"}}), Place());

  const os::ScratchFolder prefix;
  const Frame header{"get", prefix.path() / "include/lib.hpp", 5};
  EXPECT_EQ(causes::to_blame({header, own}), (Place{header, own}));
  std::filesystem::create_directories(prefix.path() / "lib/cmake");
  EXPECT_EQ(causes::to_blame({header, own}), Place{own});
}

TEST(Causes, EachAddressKeepsItsInlinedFrames) {
  const auto stacks = causes::parse_addr2line(
      "0x10\nGrid::at(long) const\n/a:b/x/../grid.hpp:7 (discriminator 2)\nmain\n/main.cpp:9\n"
      "0x20\n??\n??:0\n");
  EXPECT_EQ(stacks.at(0x10), (Place{{"Grid::at", "/a:b/grid.hpp", 7}, {"main", "/main.cpp", 9}}));
  EXPECT_EQ(stacks.at(0x20), Place());
}

}  // namespace
}  // namespace tare::testing::explained
