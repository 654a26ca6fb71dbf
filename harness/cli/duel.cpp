#include "cli/duel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/campaign.hpp"
#include "cli/storage.hpp"
#include "judge/comparison.hpp"

namespace tare::cli {
namespace {

namespace fs = std::filesystem;

/// Both sides of a pair meet the same noise, so launches need less time between them than a run's.
constexpr double paired_spacing = 0.02;

/// Seconds for each case.
constexpr double patience_for_slices = 0.44;
constexpr double patience_for_launches = 0.92;

std::vector<measure::Target*> open_targets(const Side& side, const Options& options,
                                           std::deque<measure::Target>& store) {
  std::vector<measure::Target*> opened;
  measure::Settings settings = options.settings();
  settings.huge_pages = true;
  for (const fs::path& path : side.suites) {
    side.blamed([&] {
      for (const measure::Target* other : opened) {
        if (other->name() == path.filename())
          throw InputError("two suites are named " + other->name());
      }
      opened.push_back(&store.emplace_back(path, settings));
    });
  }
  return opened;
}

void require_same_kind(measure::Target& base, measure::Target& head) {
  if ((base.program() == nullptr) != (head.program() == nullptr)) {
    throw InputError(
        fmt::format("the {} is a tare suite and the other side a Google Benchmark program",
                    base.program() == nullptr ? "base" : "head"));
  }
  if (head.program() != nullptr) head.program()->keep_step_with(*base.program());
}

}  // namespace

Duel::Duel(const Side& base, const Side& head, const Options& options, const Console& console)
    : base_(base), head_(head), options_(options), console_(console) {
  std::vector<measure::Target*> bases = open_targets(base, options, targets_);
  const std::vector<measure::Target*> heads = open_targets(head, options, targets_);
  std::vector<protocol::Catalog> catalogs;
  for (measure::Target& target : targets_) {
    catalogs.push_back(target.catalog());
    if (options.metric.name != "real_time" &&
        !(is_time(options.metric.name) && target.program() != nullptr)) {
      throw InputError("--metric " + options.metric.name +
                       " needs result files; live, tare suites give "
                       "real_time, and Google Benchmark programs also cpu_time");
    }
  }
  measure::check_axes(options.selection, catalogs);
  for (const std::string& suite : options.suites) {
    const auto named = [&](const measure::Target& target) {
      return target.name() == fs::path(suite).filename();
    };
    if ((base.is_folder || head.is_folder) &&
        std::none_of(targets_.begin(), targets_.end(), named)) {
      throw InputError("--suite: neither side has " + suite);
    }
  }

  const std::string cpu = measure::cpu_model();
  measure::Selection unsharded = options.selection;
  unsharded.shard = unsharded.shards = 1;
  const auto plan_of = [&](const measure::Target& target, const measure::Selection& selection) {
    measure::Plan plan = measure::make_plan(target.name(), target.catalog(), cpu, selection);
    any_selected_ = any_selected_ || plan.any_selected;
    return plan;
  };
  const auto add_gone = [&](const measure::Plan& before, const measure::Plan& now) {
    for (Case item : before.cases) {
      if (item.outcome != Outcome::measured || now.offers(item) || options.selection.shard != 1)
        continue;
      item.suite = now.suite;
      gone_.push_back(item);
    }
  };
  const bool singles = bases.size() == 1 && heads.size() == 1;
  for (measure::Target* target : heads) {
    Match& match =
        matches_.emplace_back(Match{target, nullptr, plan_of(*target, options.selection)});
    const auto twin = std::find_if(bases.begin(), bases.end(), [&](const measure::Target* other) {
      return singles || other->name() == target->name();
    });
    if (twin == bases.end()) continue;
    match.base = *twin;
    bases.erase(twin);
    require_same_kind(*match.base, *target);
    match.base_plan = plan_of(*match.base, unsharded);
    measure::pair_up(match.plan, match.base_plan);
    add_gone(match.base_plan, match.plan);
  }
  // A folder that lacks a suite has lost it; a single executable was only meant for its own cases.
  for (const measure::Target* left : head.is_folder ? bases : std::vector<measure::Target*>()) {
    measure::Plan nothing;
    nothing.suite = left->name();
    add_gone(plan_of(*left, unsharded), nothing);
  }
  if (!any_selected_ &&
      (!options.selection.filter.text().empty() || !options.selection.axes.empty())) {
    refuse_empty_selection(options);
  }
}

std::string Duel::narrow_to(const std::string& name) {
  std::vector<std::string> names;
  for (const Match& match : matches_) {
    for (const Case& item : match.plan.cases) {
      if (!item.kernel) names.push_back(item.name);
    }
  }
  if (std::count(names.begin(), names.end(), name) != 0) {
    names = {name};
  } else {
    const Pattern pattern(name);
    std::erase_if(names, [&](const std::string& each) { return !pattern.matches(each); });
  }
  if (names.empty())
    throw InputError(
        fmt::format("{} has no case '{}'; `tare list` shows them all", head_.label, name));
  if (names.size() > 1) {
    throw InputError(fmt::format("'{}' matches {} cases, such as {} and {}; name one", name,
                                 names.size(), names[0], names[1]));
  }
  std::erase_if(matches_, [&](Match& match) { return !measure::keep_only(match.plan, names[0]); });
  matches_.resize(1);
  gone_.clear();
  return names[0];
}

void Duel::resume(const Run& earlier) {
  if (earlier.base != base_.label || earlier.head != head_.label ||
      (base_.sources && earlier.base_commit != base_.commit.id) ||
      (head_.sources && earlier.commit != head_.commit.id)) {
    throw InputError("--again: that file is not a comparison of these two sides");
  }
  std::map<std::pair<std::string, std::string>, const Case*> known;
  for (const Case& item : earlier.cases) known[{item.suite, item.name}] = &item;
  for (Match& match : matches_) {
    for (Case& item : match.plan.cases) {
      const auto found = known.find({item.suite, item.name});
      if (found == known.end() || !item.base || item.kernel) continue;
      const Case& before = *found->second;
      if (!before.base || before.change_samples.size() != before.time_samples.size() ||
          before.machine != item.machine)
        continue;
      static_cast<Measurements&>(item) = before;
      item.base = before.base;
      item.change_samples = before.change_samples;
    }
  }
}

judge::Policy Duel::read_policy() const {
  judge::Policy policy{read_rules(options_),         {}, options_.threshold, false, 0,
                       read_unspent(base_, options_)};
  for (const Match& match : matches_) {
    for (const Case& item : match.plan.cases) policy.suspects += judge::paired_tests(item, policy);
  }
  policy.suspects *= options_.selection.shards;  // The budget is for the merged whole.
  return policy;
}

Run Duel::measure(const measure::Sampler::Rule& rule, measure::Schedule schedule) {
  Run run = new_run(options_);
  run.base = base_.label;
  run.head = head_.label;
  run.base_commit = base_.commit.id;
  const measure::Commit commit = head_.sources ? head_.commit : measure::current_commit();
  run.commit = commit.id;
  run.commit_date = commit.date;
  if (options_.metric.name != "real_time") run.metric = options_.metric.name;

  std::vector<measure::Sampler> samplers;
  samplers.reserve(matches_.size());
  for (const Match& match : matches_) {
    const measure::Sampler::Builds builds{
        [&] { return match.head->launch(); }, [&] { return match.base->launch(); },
        match.head->catalog().device.peak_bytes_per_second,
        match.base != nullptr && match.base->catalog().lead_in && match.head->catalog().lead_in};
    samplers.emplace_back(match.plan, builds, rule, *run.seed + samplers.size());
  }
  schedule.spacing_seconds = paired_spacing;
  measure_all(samplers, schedule, console_, run);
  if (!run.cases.empty()) run.machine = run.cases.front().machine;
  add_notes(run);
  return run;
}

Run Duel::measure(const judge::Policy& policy, const measure::Schedule& schedule, bool patient) {
  double patience = 0;
  for (const Match& match : matches_) {
    const auto cases = static_cast<double>(std::max<std::size_t>(match.plan.cases.size(), 8));
    patience += cases * (match.plan.foreign ? patience_for_launches : patience_for_slices);
  }
  const double started = measure::now();
  const auto need = [&](const Case& item) {
    const double waited = (measure::now() - started) / patience;
    const bool enough = !patient && waited > 1 &&
                        item.time_samples.size() >= 2 * measure::usual_launches &&
                        !(judge::leans_to_alarm(item, policy) &&
                          (waited < 4 || item.time_samples.size() < 4 * measure::usual_launches));
    return enough ? measure::Need::nothing : judge::paired_need(item, policy);
  };
  return measure(need, schedule);
}

void Duel::judge(Run& run, const judge::Policy& policy) const {
  for (Case& item : run.cases) item = judge::judged_paired(std::move(item), policy);
  for (const Case& item : gone_)
    run.cases.push_back(judge::judged_missing(item, item.suite, policy));
}

void Duel::add_notes(Run& run) const {
  bool has_gpu_cases = false;
  for (const Match& match : matches_) {
    const protocol::Catalog& now = match.head->catalog();
    for (const auto& family : now.families) has_gpu_cases = has_gpu_cases || family.gpu;
    if (!now.device.driver.empty()) run.gpu_driver = now.device.driver;
    if (!now.device.busy.empty())
      run.note_once({"gpu-busy", "The GPU is busy with other work: " + now.device.busy});
    if (match.base == nullptr) continue;
    const protocol::Catalog& before = match.base->catalog();
    const std::string old_flags = measure::code_generation_flags(before.flags);
    const std::string new_flags = measure::code_generation_flags(now.flags);
    if (before.compiler != now.compiler || old_flags != new_flags) {
      run.note_once(
          {"other-toolchain", fmt::format("The base was built with {} {}, and the head with {} {}.",
                                          before.compiler, old_flags, now.compiler, new_flags)});
    }
  }
  if (options_.require_gpu && !has_gpu_cases)
    run.note_once({"no-gpu-suite", "The head has no GPU cases."});
  for (const measure::Target& target : targets_) {
    if (const auto note = target.copy_note()) run.note_once(*note);
  }
}

std::vector<judge::Acceptance> read_unspent(const Side& base, const Options& options) {
  const fs::path file = options.accepted.value_or(options.baselines / "accepted.json");
  if (!options.accepted && !fs::exists(file)) return {};
  std::vector<judge::Acceptance> entries = judge::read_accepted(file);
  if (!base.sources) return entries;
  const fs::path theirs = (*base.sources / fs::proximate(file)).lexically_normal();
  if (!fs::exists(theirs) || fs::equivalent(theirs, file)) return entries;
  for (const judge::Acceptance& spent : base.blamed([&] { return judge::read_accepted(theirs); })) {
    if (const auto same = std::find(entries.begin(), entries.end(), spent); same != entries.end())
      entries.erase(same);
  }
  return entries;
}

}  // namespace tare::cli
