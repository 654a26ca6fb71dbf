#include "cli/console.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tare::cli {
namespace {

constexpr const char* erase_line = "\r\x1b[K";
constexpr std::size_t bar_width = 30;

}  // namespace

ProgressBar::ProgressBar(const Console& console, const std::vector<measure::Sampler>& samplers)
    : console_(console), samplers_(samplers) {}

ProgressBar::~ProgressBar() {
  if (console_.progress) console_.err << erase_line << std::flush;
}

void ProgressBar::tick() {
  const auto now = std::chrono::steady_clock::now();
  if (!console_.progress || now - drawn_ < std::chrono::milliseconds(200)) return;
  drawn_ = now;

  std::size_t taken = 0;
  std::size_t expected = 1;
  std::size_t undecided = 0;
  std::size_t launches = 0;
  for (const measure::Sampler& sampler : samplers_) {
    for (const Case& item : sampler.plan().cases) taken += item.time_samples.size();
    // After the usual launches, the bar expects four more of what is left.
    undecided += sampler.undecided();
    expected += sampler.undecided() * (4 + measure::usual_launches -
                                       std::min(sampler.launches(), measure::usual_launches));
    launches += sampler.launches();
  }
  const std::size_t filled = bar_width * taken / (taken + expected);
  console_.err << fmt::format("{}[{:#<{}}{:.<{}}] launch {}, {} undecided", erase_line, "", filled,
                              "", bar_width - filled, launches + 1, undecided)
               << std::flush;
}

}  // namespace tare::cli
