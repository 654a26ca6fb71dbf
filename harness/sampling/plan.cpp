#include "sampling/plan.hpp"

#include <fmt/ranges.h>

#include <sstream>

#include "model/references.hpp"
#include "revisions/added_flags.hpp"

namespace tare::sampling {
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

/// With more threads than cores, a time would tell of the scheduler and not of the code.
Observation start_at(const protocol::FamilyEntry& family, const Coordinates& point,
                     const std::string& no_device) {
  if (!no_device.empty()) return {Outcome::skipped, {{NoteCode::no_gpu, no_device}}};
  const int cores = CPU_COUNT(&os::all_cores());
  for (std::size_t k = 0; k != point.size(); ++k) {
    if (family.axes[k].counts_threads && std::get<std::int64_t>(point[k].second) > cores)
      return {Outcome::skipped, {note(NoteCode::too_few_cores, counted(cores, "core"))}};
  }
  return {};
}

class CaseLister {
 public:
  CaseLister(Plan& plan, const Selection& selection)
      : selection_(selection), plan_(plan), flat_names_(plan.program->framework->flat_names) {
    if (selection.renames.entries.empty()) return;
    for (const protocol::FamilyEntry& family : plan.program->catalog.families) {
      for (const std::string& name : declared_names(family)) declared_.insert(name);
    }
  }

  void add_family(std::size_t index, const protocol::FamilyEntry& family,
                  const MachineClass& machine, const std::string& unavailable) {
    plan_.machines.insert(machine);
    for (const std::string& name : declared_names(family)) offer(present_name(name));
    for (const Coordinates& point : suite::combinations(selection_.chosen_axes(family.axes))) {
      const Observation start = start_at(family, point, unavailable);
      PlannedPoint planned{index, point, family.gpu};
      // Under another name, so that no cold time is ever held against a warm one.
      Coordinates named = point;
      if (selection_.cold && !family.gpu) named.emplace_back("caches", "cold");
      for (std::size_t variant = 0; variant != family.variants.size(); ++variant) {
        CaseInfo info = new_info(family.name, named, family.variants[variant].name, machine);
        info.version = family.version;
        info.reference = variant == 0;
        info.alone = family.variants.size() == 1;
        info.starred = family.variants[variant].starred;
        info.custom_size = !plan_.names.contains(info.name);
        plan_.variants.emplace(info.family, info.variant);
        if (!selection_.admits(info)) continue;
        check_sizes(family, point);
        if (!falls_to_this_shard(family.name)) continue;
        planned.cases[variant] = plan_.cases.size();
        plan_.cases.push_back({info, start});
      }
      if (!planned.cases.empty() && start.measured()) plan_.points.push_back(planned);
    }
  }

  /// For a program with flat names, once all its families have been added.
  void add_references() {
    std::map<std::string, std::size_t> families;
    std::set<std::string> references;
    for (const protocol::FamilyEntry& family : plan_.program->catalog.families) {
      const std::string name = present_name(family.name);
      families.emplace(name, families.size());
      references.insert(reference_for(selection_.rules, {plan_.program->name, name}));
    }
    for (PlannedPoint& point : plan_.points) {
      CaseInfo& info = plan_.cases[point.cases.at(0)].info;
      const std::string name = reference_for(selection_.rules, info);
      info.alone = !references.contains(info.name);
      if (name.empty()) continue;
      if (!families.contains(name)) {
        plan_.lost_reference = fmt::format(
            R"({} has no case {}, which a rule's "reference" names for {}; narrow its "pattern")",
            info.suite, name, info.name);
        continue;
      }
      point.references[0] = families.at(name);
      info.held_against = name;
      info.reference = info.alone = false;
    }
  }

  /// An older baseline or base has it as a case, which must not count as missing.
  void excuse_kernel(const suite::KernelRecord& record) {
    offer(present_name(name_for("kernel", {{"arch", record.arch}}, record.name)));
  }

  void add_kernel(const suite::KernelRecord& record, const MachineClass& machine) {
    plan_.machines.insert(machine);
    Case item{new_info("kernel", {{"arch", record.arch}}, record.name, machine)};
    item.info.kernel = true;
    const auto [registers, stack, spills, widest_store] = record.facts;
    item.head.counts = {{"registers", registers},
                        {"stack", stack},
                        {"spills", spills},
                        {"widest_store", widest_store}};
    offer(item.info.name);
    if (selection_.admits(item.info) && falls_to_this_shard("kernel")) plan_.cases.push_back(item);
  }

 private:
  std::string name_for(const std::string& family, const Coordinates& point,
                       const std::string& variant) const {
    return flat_names_ ? family : suite::case_name(family, point, variant);
  }

  std::vector<std::string> declared_names(const protocol::FamilyEntry& family) const {
    std::vector<std::string> names;
    for (const Coordinates& point : suite::combinations(with_nightly_values(family.axes))) {
      for (const auto& variant : family.variants)
        names.push_back(name_for(family.name, point, variant.name));
    }
    return names;
  }

  std::string present_name(const std::string& declared) const {
    const auto is_taken = [&](const std::string& name) { return declared_.contains(name); };
    return selection_.renames.present_name(plan_.program->name, declared, is_taken);
  }

  CaseInfo new_info(const std::string& family, const Coordinates& point, const std::string& variant,
                    const MachineClass& machine) const {
    CaseInfo info{plan_.program->name, name_for(family, point, variant), family, variant, point};
    info.machine = machine;
    rename(info, present_name(info.name));
    return info;
  }

  void offer(const std::string& name) {
    if (name.size() > longest_name) {
      throw InputError(fmt::format("{}: the name {:.60}... is over the limit of {} characters",
                                   plan_.program->name, name, longest_name));
    }
    if (!plan_.names.insert(name).second) {
      throw InputError(fmt::format("{} declares {} twice", plan_.program->name, name));
    }
  }

  /// Deals out whole families, so that the cases that are read together come from one machine.
  bool falls_to_this_shard(const std::string& family) {
    plan_.any_selected = true;
    const int place = dealt_.emplace(plan_.family_to_deal(family), dealt_.size()).first->second;
    return place % selection_.shard.count == selection_.shard.index - 1;
  }

  const Selection& selection_;
  Plan& plan_;
  bool flat_names_;
  std::set<std::string> declared_;  ///< Only if there are renames.
  std::map<std::string, int> dealt_;
};

}  // namespace

std::string code_generation_flags(const std::string& flags) {
  std::vector<std::string> kept;
  // A suite has its loops aligned anyway, so its class is the same whoever builds it.
  std::istringstream words(
      flags.substr(flags.starts_with(revisions::added_flags) ? revisions::added_flags.size() : 0));
  for (std::string flag; words >> flag;) {
    const bool idle = flag.starts_with("-W") || flag.starts_with("-g") ||
                      flag.starts_with("-fdiagnostics") || flag.find('/') != std::string::npos;
    if (!idle) kept.push_back(flag);
  }
  return fmt::format("{}", fmt::join(kept, " "));
}

bool Plan::offers(const CaseInfo& stored) const {
  return names.contains(stored.name) ||
         (stored.custom_size && variants.contains({stored.family, stored.variant})) ||
         std::ranges::any_of(cases,
                             [&](const Case& item) { return item.info.name == stored.name; });
}

Plan make_plan(const std::shared_ptr<programs::Program>& program, const Selection& selection) {
  const protocol::Catalog& catalog = program->catalog;
  const MachineClass host{os::cpu_model(), "", catalog.compiler,
                          code_generation_flags(catalog.flags)};
  const MachineClass device{host.cpu, catalog.device.model.empty() ? no_gpu : catalog.device.model,
                            catalog.device.compiler + ", " + host.compiler, host.flags};
  Plan plan{program};
  CaseLister lister(plan, selection);
  for (std::size_t index = 0; index != catalog.families.size(); ++index) {
    const protocol::FamilyEntry& family = catalog.families[index];
    lister.add_family(index, family, family.gpu ? device : host,
                      family.gpu ? catalog.device.unavailable : "");
  }
  if (program->framework->flat_names) lister.add_references();
  for (const auto& record : catalog.kernels.kernels) {
    lister.add_kernel(record, {"", "", catalog.kernels.compiler, host.flags});
  }
  for (const auto& record : catalog.kernels.of_toolkit) lister.excuse_kernel(record);
  return plan;
}

}  // namespace tare::sampling
