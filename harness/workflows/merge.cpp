// `merge`: joins the shards of one run or comparison, and gates the whole.
#include <fmt/ranges.h>

#include "formats/result_files.hpp"
#include "judge/mean_change.hpp"
#include "workflows/renaming.hpp"
#include "workflows/storage.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {
namespace {

/// The shards by their numbers. Throws InputError unless they are all the shards of one run.
std::map<int, Run> read_shards(const std::vector<std::filesystem::path>& files) {
  std::map<int, Run> shards;
  for (const std::filesystem::path& file : files) {
    Run run = formats::read_run(file);
    const auto refuse = [&](const std::string& why) {
      throw InputError(file.string() + " " + why);
    };
    if (!run.complete) refuse("is from an interrupted run, so it is incomplete");
    if (!run.shard && files.size() > 1) refuse("is no shard; measure with --shard K/N");
    const Shard shard = run.shard.emplace(run.shard.value_or(Shard{}));
    if (!shards.empty()) {
      const Run& first = shards.begin()->second;
      if (shard.count != first.shard->count)
        refuse(fmt::format("is one of {} shards, and not of {}", shard.count, first.shard->count));
      if (run.commit != first.commit || run.base_commit != first.base_commit ||
          run.base.empty() != first.base.empty() || run.metric != first.metric) {
        refuse("is from another commit or comparison than " + files.front().string());
      }
    }
    if (!shards.emplace(shard.index, std::move(run)).second)
      refuse(fmt::format("repeats shard {}", shard.index));
  }
  const int count = shards.begin()->second.shard->count;
  std::vector<int> absent;
  for (int index = 1; index <= count && absent.size() < 20; ++index) {
    if (!shards.contains(index)) absent.push_back(index);
  }
  if (!absent.empty())
    throw InputError(fmt::format("shard {} of {} is missing", fmt::join(absent, ", "), count));
  return shards;
}

}  // namespace

Run merge(const MergeRequest& request, const Context& context) {
  const std::map<int, Run> shards = read_shards(request.inputs);
  Run whole = shards.begin()->second;
  whole.shard.reset();
  whole.cases.clear();
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& [index, shard] : shards) {
    whole.date = std::min(whole.date, shard.date);
    whole.seconds = std::max(whole.seconds, shard.seconds);
    whole.gpu_driver = std::max(whole.gpu_driver, shard.gpu_driver);
    if (!whole.machine) whole.machine = shard.machine;
    for (const Note& note : shard.notes) add_once(whole.notes, note);
    std::erase_if(whole.unexecuted, [&others = shard.unexecuted](const Frame& each) {
      return std::ranges::count(others, each) == 0;
    });
    for (const Case& item : shard.cases) {
      if (!item.verdict())
        throw InputError(fmt::format("shard {} has no verdict for {}", index, item.info.name));
      if (!seen.insert(item.info.identity()).second) {
        throw InputError(item.info.name + " is in two shards; were they given the same options?");
      }
      whole.cases.push_back(item);
    }
  }
  suggest_renames(whole, {});
  whole.mean_change = judge::mean_change(whole);
  whole.gate = judge::gate(whole, request.strictness);
  store(whole, request.json, context);
  return whole;
}

}  // namespace tare::workflows
