// Several jobs start launches from one `Executable`.
#include "programs/executable.hpp"

#include <gtest/gtest.h>

#include <future>

#include "os/command.hpp"

namespace tare::testing {
namespace {

TEST(Executable, LaunchesFromSeveralThreadsAllGetWholeCopies) {
  const std::filesystem::path toy = os::own_folder() / "toy";
  if (!std::filesystem::exists(toy)) GTEST_SKIP() << "the toy suite was not built";
  programs::Executable executable(toy, {});
  // It says what it is, and ends with this status.
  const auto count_failures = [&] {
    int failures = 0;
    for (int launch = 0; launch != 40; ++launch)
      failures +=
          os::run_command(executable.command({}, nullptr)).failure != "exited with status 2";
    return failures;
  };
  std::vector<std::future<int>> jobs;
  while (jobs.size() != 4) jobs.push_back(std::async(std::launch::async, count_failures));
  for (auto& job : jobs) EXPECT_EQ(job.get(), 0);
}

}  // namespace
}  // namespace tare::testing
