#include "causes/recording.hpp"

#include <sstream>

#include "os/host.hpp"
#include "os/interrupt.hpp"

namespace tare::causes {
namespace {

using protocol::samples::Sample;
using protocol::samples::Shared;

/// A sample costs about a tenth of this.
constexpr double shortest_interval = 100e-6;
/// One long operation gets no more samples than this on each thread.
constexpr double most_samples_of_an_operation = 4000;
/// A program that fixes a short loop is started again, for more samples.
constexpr int most_starts = 30;
constexpr std::size_t fewest_samples = 10;

}  // namespace

Recording::Recording(programs::Program& program, const programs::SampledCase& wanted)
    : library_(os::open_own_library("libtare_sampler.so")) {
  if (library_.get() < 0)
    throw std::runtime_error("libtare_sampler.so is missing; install tare whole");
  if (program.executable && !program.executable->why_closed().empty())
    throw std::runtime_error(program.executable->why_closed());
  shared_ = static_cast<Shared*>(memory_.emplace(sizeof(Shared)).start());
  const double interval =
      std::clamp(wanted.operation_seconds / most_samples_of_an_operation, shortest_interval, 0.1);
  shared_->interval_nanoseconds = std::llround(interval * 1e9);

  std::optional<programs::Watching> watching;
  if (program.executable) watch(watching.emplace(*program.executable).surroundings());
  const auto seconds_sampled = [&] {
    double seconds = 0;
    for (const Sample& sample : samples()) seconds += sample.seconds;
    return seconds;
  };
  bool knows_operations = true;
  try {
    for (int starts = 0; starts != most_starts && seconds_sampled() < wanted.seconds / 2;
         ++starts) {
      double made = program.sample(wanted, *this);
      if (has_other_cases) made = 1;
      operations += made;
      knows_operations = knows_operations && made > 0;
      if (shared_->images == 0) throw std::runtime_error("it does not load libtare_sampler.so");
    }
  } catch (const os::OutOfTime&) {
    if (samples().size() < fewest_samples) throw;
    knows_operations = false;
  }
  if (samples().empty()) throw std::runtime_error("its timed part gave no samples");
  if (!knows_operations || shared_->sample_count > samples().size()) operations = 0;
  read_maps();
}

void Recording::watch(os::Invocation& program) const {
  program.prepend("LD_PRELOAD", library_.path());
  program.environment.push_back(protocol::samples::variable + ('=' + memory_.value().path()));
}

void Recording::set_timed(bool is_timed) {
  ++shared_->round;
  shared_->is_timed = is_timed;
}

std::span<const Sample> Recording::samples() const {
  return std::span(shared_->samples)
      .first(std::min<std::size_t>(shared_->sample_count, shared_->samples.size()));
}

void Recording::read_maps() {
  std::istringstream lines(std::string(
      shared_->maps.data(), std::min<std::size_t>(shared_->maps_size, shared_->maps.size())));
  std::uint32_t image = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("image ")) image = std::strtoul(&line[6], nullptr, 10);
    // Such as "7f00-7f80 r-xp 00026000 fe:00 3146 /usr/lib/libc.so.6".
    const std::size_t rights = line.find("xp ");
    const std::size_t path = line.find('/');
    if (rights == std::string::npos || path == std::string::npos || rights > path) continue;
    char* end = nullptr;
    const std::uint64_t start = std::strtoull(line.c_str(), &end, 16);
    mappings_[{image, start}] = {std::strtoull(end + 1, nullptr, 16),
                                 std::strtoull(&line[rights + 3], nullptr, 16), line.substr(path)};
  }
}

FileOffset Recording::locate(std::uint32_t image, std::uint64_t address) const {
  const auto after = mappings_.upper_bound({image, address});
  if (after == mappings_.begin()) return {};
  const auto& [key, mapping] = *std::prev(after);
  if (key.first != image || address >= mapping.end) return {};
  return {mapping.path, address - key.second + mapping.offset};
}

}  // namespace tare::causes
