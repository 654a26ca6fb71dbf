#include "compiled/kernel_facts.hpp"

#include <gtest/gtest.h>

namespace tare::compiled {
namespace {

const std::string log = R"(ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function 'k' for 'sm_90'
ptxas info    : Function properties for k
    16 bytes stack frame, 8 bytes spill stores, 12 bytes spill loads
ptxas info    : Used 32 registers, used 0 barriers, 48 bytes cumulative stack size
ptxas info    : Function properties for helper
    32 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
)";

int widest(const std::string& body, const std::string& before = "") {
  const std::string ptx = ".target sm_90\n" + before + ".visible .entry k(\n)\n{\n" + body + "\n}";
  return read_kernel_facts(log, {ptx}).at(0).facts.widest_store;
}

TEST(KernelFacts, AddUpAKernelAndWhatItCalls) {
  const auto records = read_kernel_facts(log, {".target sm_80 .entry k( ) { st.global.v4.u32 }",
                                               ".target sm_90 .entry k( ) { st.global.u32 }"});
  EXPECT_EQ(records.at(0).arch, "sm_90");
  EXPECT_EQ(records.at(0).facts, (suite::KernelFacts{32, 48, 28, 4}));
}

TEST(KernelFacts, CountOnlyStoresThatMayReachGlobalMemory) {
  EXPECT_EQ(widest("@%p1 st.global.v4.u32 [%rd1], {%r1};"), 16);
  EXPECT_EQ(widest("st.global.L1::no_allocate.v2.f64 [%rd1], %r1;"), 16);
  EXPECT_EQ(widest("st.v2.b32 [%rd1], %r1; st.global.u8 [%rd1], %r1;"), 8);
  EXPECT_EQ(
      widest("st.local.v4.u32 a; st.shared::cta.v4.u32 a; st.param.b64 a; ld.global.v4.u32 a;"), 0);
}

TEST(KernelFacts, FollowCalls) {
  const std::string helper = ".func (.param .b32 r) helper(\n)\n{ st.global.v4.u32 a; }\n";
  EXPECT_EQ(widest("call.uni (retval0),\nhelper,\n(param0);", helper), 16);
  EXPECT_EQ(widest("ret;", helper), 0);
}

TEST(KernelFacts, AreRefusedRatherThanGuessed) {
  EXPECT_THROW(read_kernel_facts(log, {}), std::runtime_error);
  EXPECT_THROW(read_kernel_facts("Compiling entry function 'k' for 'sm_90'", {".entry k("}),
               std::runtime_error);
}

TEST(KernelFacts, HaveShortNamesThatStayApart) {
  EXPECT_EQ(short_name("_ZN4tare4fillIjLm5EEEvPT_"), "fill<unsigned_int,5>");
  const auto records =
      with_short_names({{"_Z1ki", "sm_90", {}}, {"_Z1kf", "sm_90", {}}, {"_Z1ki", "sm_90", {}}})
          .kernels;
  ASSERT_EQ(records.size(), 2U);
  EXPECT_EQ(records[1].name, "k#2");
}

TEST(KernelFacts, OfTheToolkitAreSetApartFromThoseThatOnlyUseItsTypes) {
  const auto records = with_short_names({{"_ZN3cub11EmptyKernelIvEEvv", "sm_90", {}},
                                         {"_ZN6thrust6detail5agentIiEEvv", "sm_90", {}},
                                         {"_Z5scalePN6thrust7complexIfEE", "sm_90", {}},
                                         {"_ZN4cube4fillEv", "sm_90", {}}});
  EXPECT_EQ(records.of_toolkit.size(), 2U);
  ASSERT_EQ(records.kernels.size(), 2U);
  EXPECT_EQ(records.kernels[0].name, "fill");
  EXPECT_EQ(records.kernels[1].name, "scale");
}

}  // namespace
}  // namespace tare::compiled
