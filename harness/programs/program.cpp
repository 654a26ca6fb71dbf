#include "programs/program.hpp"

#include <fmt/format.h>

#include "programs/suite/program.hpp"

namespace tare::measure {

Target::Target(const std::filesystem::path& path, Settings settings)
    : name_(path.filename()), executable_(path), settings_(std::move(settings)) {
  // A benchmark that ignores unknown flags would run in full if it were asked to serve.
  std::optional<Refusal> as_benchmark;
  if (!executable_.contains("tare_protocol")) {
    try {
      catalog_ = program_.emplace(executable_, settings_).catalog();
      return;
    } catch (const Refusal& refusal) {
      as_benchmark = refusal;
    }
  }
  try {
    if (as_benchmark && as_benchmark->code == std::string_view("timeout"))
      throw Refusal(*as_benchmark);
    catalog_ = describe_suite(serving());
  } catch (const Refusal& refusal) {
    throw InputError(fmt::format("{} does not answer as a tare suite{}: {}",
                                 executable_.path().string(),
                                 as_benchmark ? " or a Google Benchmark program" : "",
                                 as_benchmark.value_or(refusal).what()));
  }
}

std::vector<std::string> Target::serving_arguments() const {
  std::vector<std::string> arguments = settings_.arguments;
  arguments.insert(arguments.begin(), protocol::serve_flag);
  return arguments;
}

Invocation Target::serving() {
  Invocation invocation = executable_.fresh_copy(serving_arguments());
  invocation.timeout = settings_.timeout;
  if (settings_.huge_pages) {
    const char* const own = std::getenv("GLIBC_TUNABLES");
    invocation.environment = {
        fmt::format("GLIBC_TUNABLES=glibc.malloc.hugetlb=1:{}", own == nullptr ? "" : own)};
  }
  return invocation;
}

std::unique_ptr<Session> Target::launch() {
  return program_ ? program_->launch() : launch_suite(serving(), Pinning::shared_core);
}

std::optional<Note> Target::copy_note() const {
  if (executable_.copy_failure().empty()) return std::nullopt;
  return Note{"no-fresh-copies",
              fmt::format("{}: no copy of it could be run from its own or the temporary folder "
                          "({}), so ratios may be biased by a few percent.",
                          name_, executable_.copy_failure())};
}

}  // namespace tare::measure
