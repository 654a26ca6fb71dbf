#include "causes/causes.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <numeric>
#include <random>

#include "causes/blame.hpp"
#include "causes/views.hpp"
#include "os/files.hpp"
#include "os/scratch.hpp"
#include "report/one_cause.hpp"

namespace tare::testing::explained {
namespace {

using namespace causes;
using namespace protocol::samples;
using Lines = std::vector<std::string>;

/// Builds profiles by hand. A stack is written innermost first, and its steps are inlined.
class Causes : public ::testing::Test {
 protected:
  Step& step(const std::string& function, int line = 1, const std::string& file = "a.hpp") {
    Step& made =
        steps_.emplace_back(Frame{function, file, line, fmt::format("line {}", line)}, Owner::user);
    made.is_inlined = true;
    return made;
  }
  Step& system(const std::string& function) {
    return steps_.emplace_back(Frame{function}, Owner::system);
  }

  static Spot spot(const Stack& stack, double time, const Instruction& instruction = {0, "add"}) {
    Spot made{stack, instruction, std::hash<std::string>()(instruction.text)};
    made.time = made.block_share = made.cost = time;
    return made;
  }

  static Profile profile(const std::vector<Spot>& spots) {
    Profile made{spots, 0, 1000, 1000};
    made.time = total(made, &Spot::time);
    return made;
  }

  Lines codes(const Profile& base, const Profile& head, const Question& question = {}) {
    found = name_causes(base, head, edits, question);
    Lines spelt;
    for (const Note& note : found.notes) spelt.push_back(note.spelling());
    return spelt;
  }

  Edits edits;
  causes::Causes found;

 private:
  std::deque<Step> steps_;
};

TEST_F(Causes, EachKindIsNamedAtItsLineAndNoOther) {
  Step& kernel = step("kernel", 7);
  const Spot plain = spot({&step("kernel")}, 100);
  const auto plus = [&](const Spot& added) {
    const Lines spelt = codes(profile({plain}), profile({plain, added}));
    EXPECT_EQ(found.places.at(0).at(0).line, 7);
    return spelt;
  };
  EXPECT_EQ(plus(spot({&kernel}, 100, {.text = "lock add", .is_atomic = true})),
            Lines{"new-atomic"});
  EXPECT_EQ(plus(spot({&kernel}, 100, {.text = "idiv"})), Lines{"changed-code"});
  EXPECT_EQ(plus(spot({&system("sin"), &kernel}, 100, {.text = "mulsd"})), Lines{"new-call"});

  Spot allocating = spot({&system("malloc"), &kernel}, 100, {.text = "lock", .is_atomic = true});
  allocating.events[allocations] = 1;
  EXPECT_EQ(plus(allocating), Lines{"new-allocation"});
  allocating.time = allocating.cost = 0;
  const Profile dividing =
      profile({plain, allocating, spot({&step("other")}, 100, {.text = "idiv"})});
  EXPECT_EQ(codes(profile({plain}), dividing, {.allocates_more = true}),
            (Lines{"changed-code", "new-allocation"}));
  Spot calling = spot({&system("getppid"), &kernel}, 100, {.text = "syscall"});
  calling.is_in_system_call = true;
  EXPECT_EQ(plus(calling), Lines{"system-call"});
  calling.events[context_switches] = 0.01;
  EXPECT_EQ(plus(calling), (Lines{"more-context-switches", "system-call"}));
  for (const auto& [event, code] :
       {std::pair(page_faults, "more-page-faults"), {cache_misses, "more-misses"}}) {
    Spot counted = spot({&kernel}, 100);
    counted.events.at(event) = 2;
    EXPECT_EQ(plus(counted), Lines{code});
  }
  Spot tiny = spot({&kernel}, 300, {.text = "mulsd xmm,xmm"});
  tiny.time_with_denormals = 300;
  EXPECT_EQ(plus(tiny), Lines{"denormals"});

  kernel.calls_indirectly = true;
  EXPECT_EQ(plus(spot({&system("invoke"), &kernel}, 100, {.text = "ret"})), Lines{"indirect-call"});
}

TEST_F(Causes, ANewCallOwnsWhatItsCallerNowSpendsOnTheStack) {
  Step& kernel = step("kernel");
  Step& other = step("other");
  kernel.is_inlined = other.is_inlined = false;
  const Spot plain = spot({&kernel}, 100);
  const auto with = [&](double in_callee, const Step& spilling, bool uses_stack) {
    return codes(profile({plain, spot({&other}, 1)}),
                 profile({plain, spot({&system("read"), &kernel}, in_callee, {.text = "ret"}),
                          spot({&spilling}, 500, {.text = "movaps", .uses_stack = uses_stack})}));
  };
  EXPECT_EQ(with(50, kernel, true), Lines{"new-call"});
  EXPECT_EQ(with(5, kernel, true), Lines{"changed-code"});
  EXPECT_EQ(with(50, kernel, false), Lines{"changed-code"});
  EXPECT_EQ(with(50, other, true), Lines{"changed-code"});
}

TEST_F(Causes, TheSameLoopHasNoNewCallOrAtomicHoweverLongItTakes) {
  const Stack line = {&step("kernel")};
  const Instruction load{.text = "mov reg,mem", .uses_memory = true};
  const auto loop = [&](double loading, double rest) {
    return profile({spot(line, loading, load), spot({&system("sin"), line[0]}, rest),
                    spot(line, rest, {.text = "lock add", .is_atomic = true})});
  };
  EXPECT_EQ(codes(loop(10, 10), loop(30, 30)), Lines{"same-code"});
  EXPECT_EQ(codes(loop(10, 10), loop(70, 10)), Lines{"waits-for-memory"});
  Profile huge = loop(10, 10);
  huge.huge_page_bytes = 64 << 20;
  EXPECT_EQ(codes(huge, loop(70, 10)), Lines{"lost-huge-pages"});
  EXPECT_EQ(codes(loop(10, 10), loop(70, 10), {.is_slower = false}), Lines{});
}

TEST_F(Causes, LostVectorsAreBlamedOnTheLineThatTheLoopGained) {
  const Stack body = {&step("loop")};
  const Profile base = profile({spot(body, 10, {.text = "addps", .is_vector = true})});
  const Profile head = profile({spot(body, 60, {.text = "addss"}),
                                spot({&step("check", 5), body[0]}, 20, {.text = "comiss"})});
  EXPECT_EQ(codes(base, head), Lines{"lost-vectorisation"});
  EXPECT_EQ(found.places.at(0).at(0).function, "check");
}

TEST_F(Causes, TheFunctionThatGainedIsFoundInNoisySamplesWhateverElseIsHot) {
  std::mt19937_64 random(1);
  const Step& root = step("root");
  for (int trial = 0; trial != 200; ++trial) {
    std::vector<Stack> stacks;
    std::vector<double> times;
    for (int k = 0; k != 8; ++k) {
      stacks.push_back({&step("shared"), &step(fmt::format("f{}", k)), &root});
      if (k % 2 == 0) stacks.back().erase(stacks.back().begin());
      times.push_back(std::exponential_distribution(0.1)(random));
    }
    const auto sampled = [&] {
      const double whole = std::reduce(times.begin(), times.end());
      std::vector<Spot> spots;
      std::discrete_distribution<std::size_t> chance(times.begin(), times.end());
      for (int k = 0; k != 1000; ++k) spots.push_back(spot(stacks[chance(random)], whole / 1000));
      return profile(spots);
    };
    const Profile base = sampled();
    const std::size_t slowed = 2 * (random() % 4);
    times[slowed] += 0.4 * base.time;
    ASSERT_EQ(blame_function(base, sampled(), edits).steps.at(0), stacks[slowed][0]) << trial;
  }
}

TEST_F(Causes, AnEditedCallerIsBlamedBeforeTheFunctionThatHasTheTime) {
  const os::ScratchFolder folder;
  const auto side = [&](const char* name, const char* edited, double time) {
    const std::string file = folder.path() / name / "src/a.hpp";
    os::write_file(file, fmt::format("int leaf() {{ return 1; }}  \n{}\n}}\n", edited));
    Step& caller = step("caller", 4, file);
    caller.first_line = 2;
    return profile({spot({&step("leaf", 1, file), &caller}, time, {.text = name})});
  };
  const Profile base = side("old", "void caller() {\n  int n = 1;\n  leaf();", 10);
  for (const auto& [name, source, blamed] :
       {std::tuple("new", "void caller() {\n  int n = 9;\n  leaf();", "caller"),
        {"same", "void caller() {\n int n=1;\n  leaf();\n  // A comment.", "leaf"}}) {
    edits = {};
    const Profile head = side(name, source, 90);
    edits.learn_from(base, head);
    EXPECT_EQ(edits.root(), folder.path() / name);
    EXPECT_EQ(codes(base, head), Lines{"changed-code"});
    EXPECT_EQ(found.places.at(0).at(0).function, blamed);
  }
}

TEST_F(Causes, AFallbackThatNobodyEditedComesWithTheFunctionThatWasRemoved) {
  const os::ScratchFolder folder;
  const auto side = [&](const char* name, const char* more, const char* function, int line,
                        double time) {
    const std::string file = folder.path() / name / "a.hpp";
    os::write_file(file, fmt::format("int slow() {{ return 1; }}\n{}", more));
    return profile({spot({&step(function, line, file)}, time, {.text = name})});
  };
  const Profile base = side("old", "int fast() { return 1; }\n", "fast", 2, 10);
  const Profile head = side("new", "", "slow", 1, 90);
  edits.learn_from(base, head);
  EXPECT_EQ(codes(base, head), (Lines{"changed-code", "edited-away"}));
  EXPECT_NE(found.notes.back().message.find("fast (a.hpp:2)"), std::string::npos);
}

TEST_F(Causes, ADiffMarksTheLinesThatWereAddedAndThoseAfterARemoval) {
  EXPECT_EQ(
      edited_lines("--- a\n+++ b\n@@ -1 +1,2 @@\n-a\n+b\n+// c\n@@ -7,2 +6,0 @@ f()\n-d\n-e\n"),
      (std::set{1, 7}));
}

TEST_F(Causes, InstructionsLoseTheirRegistersAndKeepTheirKinds) {
  using namespace std::string_view_literals;
  const std::vector<Instruction> code = decode(programs::Machine::x86_64,
                                               "\xf0\x83\x00\x01"  // lock add [rax],1
                                               "\x90"              // nop
                                               "\x0f\x58\xc1"      // addps xmm0,xmm1
                                               "\x77\x40"          // jnbe out of the loop
                                               "\x0f\x57\xc0"      // xorps xmm0,xmm0
                                               "\x75\xf6"          // jnz to the addps
                                               "\xff\xd0"sv,       // call rax
                                               0x100);
  Lines texts;
  for (const Instruction& each : code) {
    texts.push_back(each.text + (each.is_atomic ? " A" : "") + (each.is_vector ? " V" : "") +
                    (each.starts_block ? " B" : "") + (each.is_in_loop ? " L" : ""));
  }
  EXPECT_EQ(texts, (Lines{"lock add mem,imm A B", "addps xmm,xmm V B L", "jnbe L",
                          "xorps xmm,xmm L", "jnz L", "call reg B"}));
}

TEST_F(Causes, AnInstructionWaitsForADivisionOnlyIfEveryWayToItHasOne) {
  const std::string divides = "\xf7\xf1";  // div ecx
  const std::string moves = "\x89\xc8";    // mov eax,ecx
  const std::string calls = "\xff\xd0";    // call rax
  const auto after_either = [&](const std::string& one, const std::string& other, int later = 0) {
    std::string code = "\x74\x04" + one + "\xeb\x02" + other;  // jz to the other, and jmp past it
    for (int k = 0; k <= later; ++k) code += moves;
    return decode(programs::Machine::x86_64, code, 0x100).back().waits_for;
  };
  EXPECT_EQ(after_either(divides, divides), 0x106);
  EXPECT_EQ(after_either(divides, divides, 2), 0x106);
  EXPECT_EQ(after_either(divides, divides, 4), 0);
  for (const std::string& quick : {moves, calls}) {
    EXPECT_EQ(after_either(divides, quick), 0);
    EXPECT_EQ(after_either(quick, divides), 0);
  }
}

TEST_F(Causes, NamesAreShortened) {
  EXPECT_EQ(short_name("std::array<int, 3ul> a::b<c<d>, 2>(int const&) [clone .isra.0]"), "a::b");
  EXPECT_EQ(short_name("_Znwm@GLIBCXX_3.4"), "operator new");
  EXPECT_EQ(short_name("_ZN1a1bEv.cold"), "a::b");
  EXPECT_EQ(short_name("(anonymous namespace)::f()::{lambda(int)#1}::operator()(int) const"),
            "a lambda");
}

TEST_F(Causes, TheUsersFramesAreBlamedBeforeALibrarysAndTheHarnessNever) {
  const auto blamed = [](const Place& frames) {
    std::deque<Step> steps;
    Spot all;
    for (const Frame& frame : frames)
      all.stack.push_back(&steps.emplace_back(frame, owner_of(frame)));
    return place_of(all.to_blame(), "");
  };
  const Frame standard{"operator[]", "/usr/include/c++/12/bits/stl_vector.h", 1};
  const Frame library{"coeff", "/usr/include/eigen3/Eigen/Core.h", 2};
  const Frame own{"Grid::at", "/src/grid.hpp", 3};
  const Frame loop{"timed_loop", "/opt/include/tare/suite/family.hpp", 4};
  EXPECT_EQ(blamed({standard, library, own, loop}), Place{own});
  EXPECT_EQ(blamed({standard, library, loop}), Place{library});
  EXPECT_EQ(blamed({standard, loop, {"tare::suite::detail::timed_loop"}}), Place());

  const os::ScratchFolder prefix;
  const Frame header{"get", prefix.path() / "include/lib.hpp", 5};
  EXPECT_EQ(blamed({header, own}), (Place{header, own}));
  std::filesystem::create_directories(prefix.path() / "lib/cmake");
  EXPECT_EQ(blamed({header, own}), Place{own});
}

TEST_F(Causes, AFlameGraphAndFoldedStacksHaveBothSidesTimes) {
  const Step& root = step("root");
  const Profile base = profile({spot({&step("gone"), &root}, 2), spot({&root}, 1)});
  const Profile head =
      profile({spot({&step("a;b"), &root}, 5), spot({&step("speck"), &root}, 0.001)});
  EXPECT_EQ(flame_graph(base, head),
            (std::vector<FlameBox>{{"root", 0, 3, 5.001}, {"a;b", 1, 0, 5}, {"gone", 1, 2, 0}}));
  EXPECT_EQ(folded_stacks(head), "root;a b 5000\nroot;speck 1\n");
}

TEST_F(Causes, CasesWithOneCauseAreOneFinding) {
  tare::Run run;
  for (const auto& [name, function, line] : {std::tuple("log/1", "ns::logarithm_core", 4),
                                             {"exp/1", "ns::exponential", 9},
                                             {"log/2", "ns::logarithm_core", 5},
                                             {"pow", "ns::logarithm_core", 5}}) {
    run.cases.push_back({{"bench", name, std::string(name, 3)}});
    run.cases.back().assessment = {.verdict = Verdict::regressed,
                                   .cause = Frame{function, "src/a.hpp", line}};
  }
  const std::vector<report::Line> lines = report::digest(run);
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_EQ(lines[0].name, "3 cases, all through logarithm_core (a.hpp:5)");
  EXPECT_EQ(report::parts_in_words(lines[0], 5), "in log (2 cases), pow");
  EXPECT_EQ(lines[1].name, "exp/1");
}

}  // namespace
}  // namespace tare::testing::explained
