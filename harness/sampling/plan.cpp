#include "sampling/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

namespace tare::measure {
namespace {

using suite::Axis;

constexpr std::size_t longest_name = 1000;

void check_sizes(const protocol::FamilyEntry& family, const Coordinates& point) {
  for (std::size_t k = 0; k != point.size(); ++k) {
    const Axis& axis = family.axes[k];
    if (axis.largest == 0) continue;
    const auto size = std::get<std::int64_t>(point[k].second);
    if (size < 1 || size > axis.largest) {
      throw InputError(fmt::format("--axis {}={} is outside the limits of {}, 1 to {}", axis.name,
                                   size, family.name, axis.largest));
    }
  }
}

class Planner {
 public:
  Planner(const std::string& suite, bool foreign, const Selection& selection)
      : selection_(selection) {
    plan_.suite = suite;
    plan_.foreign = foreign;
  }

  void add_family(std::size_t index, const protocol::FamilyEntry& family, const Machine& machine,
                  const std::string& unavailable) {
    plan_.machines.insert(machine);
    for (const Coordinates& point : suite::combinations(with_nightly_values(family.axes))) {
      for (const auto& variant : family.variants) {
        offer(name_for(family.name, point, variant.name));
      }
    }
    for (const Coordinates& point : suite::combinations(chosen_axes(family.axes, selection_))) {
      PlannedPoint planned{index, point, family.gpu, {}};
      std::vector<Case> cases;
      for (std::size_t variant = 0; variant != family.variants.size(); ++variant) {
        Case item = new_case(family.name, point, family.variants[variant].name, machine);
        item.version = family.version;
        item.reference = variant == 0;
        item.alone = family.variants.size() == 1;
        item.starred = family.variants[variant].starred;
        item.custom_size = !plan_.names.contains(item.name);
        plan_.variants.emplace(item.family, item.variant);
        if (!unavailable.empty()) {
          item.outcome = Outcome::skipped;
          item.notes.push_back({"no-gpu", unavailable});
        }
        if (!selection_.admits(item)) continue;
        planned.cases[variant] = plan_.cases.size() + cases.size();
        cases.push_back(item);
      }
      if (cases.empty()) continue;
      check_sizes(family, point);
      if (!falls_to_this_shard(family.name)) continue;
      plan_.cases.insert(plan_.cases.end(), cases.begin(), cases.end());
      if (unavailable.empty()) plan_.points.push_back(planned);
    }
  }

  void add_kernel(const suite::KernelRecord& record, const Machine& machine) {
    plan_.machines.insert(machine);
    Case item = new_case("kernel", {{"arch", record.arch}}, record.name, machine);
    item.kernel = record.facts;
    offer(item.name);
    if (selection_.admits(item) && falls_to_this_shard(item.family)) plan_.cases.push_back(item);
  }

  Plan finish() { return std::move(plan_); }

 private:
  std::string name_for(const std::string& family, const Coordinates& point,
                       const std::string& variant) const {
    return plan_.foreign ? family : suite::case_name(family, point, variant);
  }

  Case new_case(const std::string& family, const Coordinates& point, const std::string& variant,
                const Machine& machine) const {
    Case item;
    item.suite = plan_.suite;
    item.name = name_for(family, point, variant);
    item.family = family;
    item.variant = variant;
    item.axes = point;
    item.machine = machine;
    return item;
  }

  void offer(const std::string& name) {
    if (name.size() > longest_name) {
      throw InputError(fmt::format("{}: the name {:.60}... is over the limit of {} characters",
                                   plan_.suite, name, longest_name));
    }
    if (!plan_.names.insert(name).second) {
      throw InputError(fmt::format("{} declares {} twice", plan_.suite, name));
    }
  }

  /// Deals out whole families, so that the cases that are read together come from one machine.
  /// In a Google Benchmark executable, a family is what comes before the first slash.
  bool falls_to_this_shard(const std::string& family) {
    plan_.any_selected = true;
    const std::string key = plan_.foreign ? family.substr(0, family.find('/')) : family;
    return dealt_.emplace(key, dealt_.size()).first->second % selection_.shards ==
           selection_.shard - 1;
  }

  const Selection& selection_;
  Plan plan_;
  std::map<std::string, std::size_t> dealt_;
};

}  // namespace

std::string code_generation_flags(const std::string& flags) {
  std::vector<std::string> kept;
  std::istringstream words(flags);
  for (std::string flag; words >> flag;) {
    const bool idle = flag.starts_with("-W") || flag.starts_with("-g") ||
                      flag.starts_with("-fdiagnostics") || flag.find('/') != std::string::npos;
    if (!idle) kept.push_back(flag);
  }
  return fmt::format("{}", fmt::join(kept, " "));
}

bool Plan::offers(const Case& stored) const {
  return names.contains(stored.name) ||
         (stored.custom_size && variants.contains({stored.family, stored.variant})) ||
         std::any_of(cases.begin(), cases.end(),
                     [&](const Case& item) { return item.name == stored.name; });
}

Plan make_plan(const std::string& suite, const protocol::Catalog& catalog, const std::string& cpu,
               const Selection& selection) {
  const Machine host{cpu, "", catalog.compiler, code_generation_flags(catalog.flags)};
  const Machine device{cpu, catalog.device.model.empty() ? no_gpu : catalog.device.model,
                       catalog.device.compiler + ", " + host.compiler, host.flags};
  Planner planner(suite, catalog.foreign, selection);
  for (std::size_t index = 0; index != catalog.families.size(); ++index) {
    const protocol::FamilyEntry& family = catalog.families[index];
    planner.add_family(index, family, family.gpu ? device : host,
                       family.gpu ? catalog.device.unavailable : "");
  }
  for (const auto& record : catalog.kernels.kernels) {
    planner.add_kernel(record, {"", "", catalog.kernels.compiler, host.flags});
  }
  return planner.finish();
}

}  // namespace tare::measure
