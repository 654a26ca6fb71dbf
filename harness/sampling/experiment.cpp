// Which cases an experiment has. experiment_touch.cpp finds those that a change touches, and
// experiment_run.cpp measures them.
#include "sampling/experiment.hpp"

namespace tare::sampling {

using programs::Side;

namespace {

/// A program that ended early may still have the case, so it is neither missing nor new.
void fail_unreached(Case& item, const std::string& side, const Note& why) {
  item.head = {Outcome::failed, {{why.code, side + why.message}}};
}

}  // namespace

Experiment::Experiment(Side head, std::optional<Side> base, Selection selection,
                       std::optional<std::size_t> jobs)
    : head_(std::move(head)),
      base_(std::move(base)),
      selection_(std::move(selection)),
      jobs_(jobs) {
  AxesOnOffer offer;
  for (const Side* side : {&head_, base_ ? &*base_ : &head_}) {
    for (const auto& program : side->programs) {
      if (!selection_.axes.empty()) offer.add(program->catalog);
    }
  }
  selection_.check_axes(offer);
  for (const auto& program : head_.programs) {
    const Plan& plan = suites_.emplace_back(Suite{make_plan(program, selection_)}).head;
    if (!plan.lost_reference.empty() && !program->cut_short) throw InputError(plan.lost_reference);
    any_selected_ |= plan.any_selected;
  }
  if (base_) pair_suites();
}

void Experiment::pair_suites() {
  Selection unsharded = selection_;
  unsharded.shard = {};
  const bool singles = base_->programs.size() == 1 && suites_.size() == 1;
  std::vector<Plan> plans;
  for (const auto& program : base_->programs) plans.push_back(make_plan(program, unsharded));
  const std::vector<Suite> moved = singles ? std::vector<Suite>() : take_moved_cases(plans);
  for (const Plan& before : plans) {
    const auto& program = before.program;
    const auto suite = std::ranges::find_if(suites_, [&](const Suite& each) {
      return singles || each.head.program->name == program->name;
    });
    // A folder that lacks a suite has lost it; a single executable was only meant for its own
    // cases.
    if (suite == suites_.end() && !head_.is_folder) continue;
    any_selected_ |= before.any_selected;
    const Plan nothing{program};
    for (const Case& item : before.cases) {
      if (item.head.measured()) expect(item.info, suite == suites_.end() ? nothing : suite->head);
    }
    if (suite == suites_.end()) continue;

    programs::Program& partner = *suite->head.program;
    if (partner.framework != program->framework) {
      throw InputError(fmt::format("the base is {} and the head {}", program->framework->noun,
                                   partner.framework->noun));
    }
    partner.pair_with(*program);
    suite->head.pair_with(before);
    for (Case& item : suite->head.cases) {
      if (program->cut_short && !item.base) fail_unreached(item, "base: ", *program->cut_short);
    }
    suite->base = before;
  }
  std::ranges::copy(moved, std::back_inserter(suites_));
}

/// Flat names are joined across programs: a case is paired with the base's of the same name,
/// whichever program has that. A name that two programs of a side share stays with its program's.
/// The cases that this pairs leave both `bases` and the head's plans.
std::vector<Experiment::Suite> Experiment::take_moved_cases(std::vector<Plan>& bases) {
  std::map<std::string_view, int> in_base;
  std::map<std::string_view, int> in_head;
  for (const Plan& base : bases) {
    for (const std::string& name : base.names) ++in_base[name];
  }
  for (const Suite& suite : suites_) {
    for (const std::string& name : suite.head.names) ++in_head[name];
  }
  std::vector<Suite> moved;
  for (Suite& suite : suites_) {
    for (Plan& base : bases) {
      Plan& head = suite.head;
      const programs::Framework* const framework = head.program->framework;
      if (!framework->flat_names || framework != base.program->framework ||
          head.program->name == base.program->name)
        continue;
      const auto has_moved = [&](const std::string& name) {
        return head.names.contains(name) && base.names.contains(name) && in_head[name] == 1 &&
               in_base[name] == 1;
      };
      Suite part{head, base};
      head.keep_only(std::not_fn(has_moved));
      base.keep_only(std::not_fn(has_moved));
      if (!part.head.keep_only(has_moved)) continue;
      part.base.keep_only(has_moved);
      part.head.pair_with(part.base);
      moved.push_back(std::move(part));
    }
  }
  return moved;
}

std::vector<Case> Experiment::cases() const {
  std::vector<Case> all;
  for (const Suite& suite : suites_) std::ranges::copy(suite.head.cases, std::back_inserter(all));
  std::ranges::copy(missing_, std::back_inserter(all));
  return all;
}

void Experiment::expect(CaseInfo earlier, const Plan& now) {
  // The first shard speaks for all.
  if (selection_.shard.index != 1 || now.offers(earlier) || !selection_.admits(earlier)) return;
  earlier.suite = now.program->name;
  Case& item = missing_.emplace_back(missing_case(std::move(earlier)));
  if (const auto& why = now.program->cut_short) fail_unreached(item, base_ ? "head: " : "", *why);
}

void Experiment::keep_method_of(const Case& earlier, const Plan& now) {
  if (earlier.head.method == Method::brief) return;
  for (Suite& suite : suites_) {
    for (Case& item : suite.head.cases) {
      if (&suite.head != &now || !item.head.measured() || item.info.name != earlier.info.name ||
          item.info.version != earlier.info.version)
        continue;
      item.head.method = earlier.head.method;
      for (const Note& each : earlier.head.notes) {
        if (each.is(of_method)) add_once(item.head.notes, each);
      }
    }
  }
}

void Experiment::require_cases() const {
  if (!any_selected_ && missing_.empty()) selection_.refuse();
}

void Experiment::keep_only(const std::set<std::string>& names) {
  std::erase_if(suites_, [&](Suite& suite) {
    return !suite.head.keep_only([&](const std::string& each) { return names.contains(each); });
  });
}

const CaseInfo& Experiment::narrow_to(const std::string& name) {
  missing_.clear();
  std::vector<std::string> names;
  for (const Case& item : cases()) {
    if (!item.info.kernel) names.push_back(item.info.name);
  }
  if (std::ranges::count(names, name) != 0) {
    names = {name};
  } else {
    std::erase_if(names, [pattern = Pattern(name)](auto& each) { return !pattern.matches(each); });
  }
  if (names.empty()) {
    throw InputError(
        fmt::format("{} has no case '{}'; `tare list` shows them all", head_.label, name));
  }
  if (names.size() > 1) {
    throw InputError(fmt::format("'{}' matches {} cases, such as {} and {}; name one", name,
                                 names.size(), names[0], names[1]));
  }
  keep_only({names[0]});
  suites_.resize(1);
  return suites_[0].head.cases[0].info;
}

std::map<std::string, std::string> Experiment::checksums() const {
  std::map<std::string, std::string> all;
  for (const auto& [role, side] : {std::pair("base/", &base_.value()), {"head/", &head_}}) {
    for (const auto& program : side->programs) {
      if (!program->executable && side->inputs_checksum.empty()) continue;
      all[role + program->name] = os::checksum(
          (program->executable ? program->executable->checksum() : "") + side->inputs_checksum);
    }
  }
  return all;
}

void Experiment::resume(const Run& earlier) {
  if (earlier.base != base_.value().label || earlier.head != head_.label ||
      (base_->commit && earlier.base_commit != base_->commit->id) ||
      (head_.commit && earlier.commit != head_.commit->id)) {
    throw InputError("--again: that file is not a comparison of these two sides");
  }
  for (const auto& [name, checksum] : checksums()) {
    const auto before = earlier.checksums.find(name);
    if (before == earlier.checksums.end() || before->second == checksum) continue;
    throw InputError(
        fmt::format("--again: the {}'s program {} has changed since that comparison, or its "
                    "libraries, sources or arguments have; compare anew without --again",
                    name.substr(0, 4), name.substr(5)));
  }
  std::map<std::pair<std::string, std::string>, const Case*> known;
  for (const Case& item : earlier.cases) known[item.info.identity()] = &item;
  for (Suite& suite : suites_) {
    for (Case& item : suite.head.cases) {
      const Case* const before = known[item.info.identity()];
      if (before != nullptr && item.base && !item.info.kernel && before->base &&
          before->change_samples.size() == before->head.time_samples.size() &&
          before->info.machine == item.info.machine) {
        item = {item.info, before->head, before->base, before->change_samples};
        std::erase_if(item.head.notes, [](const Note& each) { return each.is(of_open_check); });
      }
    }
  }
}

}  // namespace tare::sampling
