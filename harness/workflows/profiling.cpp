#include "workflows/profiling.hpp"

#include <future>

#include "causes/attribution.hpp"
#include "causes/blame.hpp"
#include "causes/causes.hpp"
#include "causes/views.hpp"
#include "os/command.hpp"
#include "os/interrupt.hpp"

namespace tare::workflows {
namespace {

using causes::HeldAgainst;
using causes::Profile;
using sampling::Experiment;
using sampling::Plan;

/// Causes may take so many seconds, or this share of the measuring's if that is more. A busy
/// machine stretches the one as it does the other.
constexpr double seconds_for_causes = 10;
constexpr double share_of_measuring = 0.5;
/// One case may take so many seconds, or as long as all the measuring did.
constexpr double seconds_for_a_case = 5;

/// The sampled seconds of each side. A smaller change needs more samples to stand out.
constexpr double shortest_recording = 0.04;
constexpr double longest_recording = 0.4;
constexpr double recording_times_change = 0.015;

constexpr std::size_t most_flame_graphs = 3;

/// One of the two things that are held against each other.
struct Sampled {
  programs::Program* program = nullptr;
  programs::SampledCase wanted = {};
  double nanoseconds = 0;  ///< As measured. It is 0 for a metric that is no time.
  bool shares_file = false;
  std::size_t family_of_reference = 0;
};

std::optional<Sampled> find_in(const Plan& plan, const Case& item) {
  const auto places = plan.places();
  if (!places.contains(item.info.name)) return std::nullopt;
  const auto [point, variant] = places.at(item.info.name);
  return Sampled{plan.program.get(),
                 {point->family, point->coordinates, variant, item.head.method == Method::brief},
                 0,
                 plan.shared_files.contains(point->cases.at(variant)),
                 point->references[0].value_or(point->family)};
}

double ratio_of(const Case& item, HeldAgainst against) {
  if (against == HeldAgainst::reference) return item.head.overhead ? item.head.overhead->value : 1;
  return item.assessment.change ? item.assessment.change->ratio.value : 1;
}

double allocations_in(const Profile& profile) {
  return causes::total(profile, causes::count_of(protocol::samples::allocations));
}

class Explainer {
 public:
  struct Profiles {
    Profile other;  ///< Of the base or the reference. Empty if there is neither.
    Profile head;
  };

  Explainer(const Experiment& experiment, const Run& run, HeldAgainst against)
      : experiment_(experiment), run_(run), against_(against) {}

  Path root() const { return experiment_.head().sources.value_or(edits_.root()); }

  /// Nothing, with a note on the case, if it cannot be sampled.
  std::optional<Profiles> profile(Case& item, double least_seconds) {
    const os::TimeLimit limit(std::max(seconds_for_a_case, run_.seconds.value_or(0)));
    try {
      if (!item.info.machine.gpu.empty())
        throw std::runtime_error("tare samples only the CPU; profile it with Nsight Compute");
      auto [other, head] = subjects(item, least_seconds);
      // Two sides that run at once change each other's times, but hardly where those go. Two
      // commands may write the same files.
      const bool at_once = other.program != head.program && !head.shares_file &&
                           head.program->executable && item.head.cores == 0 &&
                           experiment_.jobs() != 1 && os::physical_cores().size() > 1;
      auto later = std::async(at_once ? std::launch::async : std::launch::deferred, sample,
                              std::cref(other), std::ref(files_[0]));
      Profile own = sample(head, files_[1]);
      return Profiles{later.get(), std::move(own)};
    } catch (const os::OutOfTime&) {
      item.assessment.notes.push_back(note(NoteCode::no_cause, "sampling it took too long"));
    } catch (const std::runtime_error& error) {
      item.assessment.notes.push_back(note(NoteCode::no_cause, error.what()));
    }
    return std::nullopt;
  }

  /// Returns the places that they name. Those of a gain are what the base was slower by.
  std::vector<Place> add_causes(Case& item, const Profiles& profiles) {
    const bool is_gain = against_ == HeldAgainst::base && item.verdict() == Verdict::improved;
    const Profile& faster = is_gain ? profiles.head : profiles.other;
    const Profile& slower = is_gain ? profiles.other : profiles.head;
    if (against_ == HeldAgainst::base) edits_.learn_from(profiles.other, profiles.head);
    causes::Edits& edits = is_gain ? edits_.back() : edits_;
    causes::Question question{against_};
    const auto counted_in = [](const Observation& side) {
      const auto count = side.counts.find("allocations");
      return count == side.counts.end() ? std::nullopt : std::optional(count->second);
    };
    question.allocations = {item.base ? counted_in(*item.base) : std::nullopt,
                            counted_in(item.head)};
    if (is_gain) std::ranges::reverse(question.allocations);
    if (against_ == HeldAgainst::base) {
      question.allocates_more = item.has_note(NoteCode::more_allocations);
      // Time says nothing of a metric such as memory. One that should be high is taken for a rate.
      question.is_slower = (is_gain || item.has_note(NoteCode::slower)) &&
                           (run_.metric.is_time() || run_.metric.higher_is_better);
    } else {
      question.allocations[0].reset();  // A baseline's says nothing of the reference.
      question.allocates_more = allocations_in(slower) > 1.1 * allocations_in(faster) + 0.5;
    }
    auto [notes, places] =
        causes::name_causes(faster, slower, edits, question, is_gain ? edits.root() : root());
    if (is_gain && !notes.empty()) notes.insert(notes.begin(), note(NoteCode::cause_of_gain));
    if (notes.empty() && item.verdict() == Verdict::regressed)
      notes = {note(NoteCode::no_cause, "its time and its allocations do not tell")};
    if (!notes.empty() && profiles.head.has_other_cases)
      notes.push_back(note(NoteCode::sampled_with_others));
    for (const Note& found : notes) add_once(item.assessment.notes, found);
    if (!places.empty()) {
      const Frame& first = places[0][0];
      item.assessment.cause = {first.function, first.file, first.line};
    }
    return places;
  }

 private:
  static Profile sample(const Sampled& subject, causes::ObjectFiles& files) {
    if (subject.program == nullptr) return {};
    return causes::attribute(causes::Recording(*subject.program, subject.wanted), files,
                             subject.nanoseconds);
  }

  std::pair<Sampled, Sampled> subjects(const Case& item, double least_seconds) const {
    for (const auto& [own, base] : experiment_.suites()) {
      if (own.program->name != item.info.suite) continue;
      std::optional<Sampled> head = find_in(own, item);
      if (!head) continue;
      Sampled other;
      if (against_ == HeldAgainst::base) {
        other = find_in(base, item).value_or(Sampled());
        if (other.program == nullptr) break;
      } else if (!item.info.reference && item.head.overhead) {
        (other = *head).wanted.variant = 0;
        other.wanted.family = head->family_of_reference;
      }
      const double ratio = ratio_of(item, against_);
      const double change = 1 - std::min(ratio, 1 / ratio);
      const double seconds = std::clamp(recording_times_change / std::max(change, 1e-3),
                                        least_seconds, longest_recording);
      head->nanoseconds = run_.metric.is_time() && item.head.time ? item.head.time->value : 0;
      other.nanoseconds = head->nanoseconds / ratio;
      for (Sampled* each : {&other, &*head}) {
        each->wanted.seconds = seconds;
        each->wanted.operation_seconds = each->nanoseconds * 1e-9;
      }
      return {other, *head};
    }
    throw std::runtime_error("the base has no such case");
  }

  const Experiment& experiment_;
  const Run& run_;
  HeldAgainst against_;
  std::array<causes::ObjectFiles, 2> files_;
  causes::Edits edits_;
};

/// The cases whose `size` is above 0, the largest first, but so that every family has a turn before
/// any has a second.
std::vector<Case*> worst_in_turns(Run& run, const std::function<double(const Case&)>& size) {
  std::vector<Case*> cases;
  for (Case& item : run.cases) {
    if (!item.info.kernel && size(item) > 0) cases.push_back(&item);
  }
  std::ranges::stable_sort(cases, {}, [&](const Case* item) { return -size(*item); });
  std::map<std::string, int> families;
  std::map<std::pair<std::string, std::string>, int> variants;
  std::map<const Case*, std::pair<int, int>> turns;
  for (const Case* item : cases) {
    const CaseInfo& info = item->info;
    const int of_variant = variants[{info.family, info.variant}]++;
    turns[item] = {of_variant, of_variant == 0 ? families[info.family]++ : 0};
  }
  std::ranges::stable_sort(cases, {}, [&](const Case* item) { return turns[item]; });
  return cases;
}

void explain_each(const Experiment& experiment, const std::vector<Case*>& cases,
                  HeldAgainst against, Run& run) try {
  if (!run.complete) return;
  const double deadline =
      os::now() + std::max(seconds_for_causes, share_of_measuring * run.seconds.value_or(0));
  Explainer explainer(experiment, run, against);
  std::set<std::string> drawn;
  for (Case* item : cases) {
    if (os::now() > deadline) {
      if (item->verdict() <= Verdict::over_budget)
        item->assessment.notes.push_back(
            note(NoteCode::no_cause, "time ran out; run tare explain"));
    } else if (const auto profiles = explainer.profile(*item, shortest_recording)) {
      explainer.add_causes(*item, *profiles);
      const auto& cause = item->assessment.cause;
      if (cause && drawn.size() < most_flame_graphs && drawn.insert(cause->function).second)
        item->assessment.flame = causes::flame_graph(profiles->other, profiles->head);
    }
  }
} catch (const os::Interrupted&) {
  run.complete = false;
}

}  // namespace

void explain_changes(const Experiment& experiment, Run& run, bool with_gains) {
  const auto size = [&](const Case& item) {
    const double ratio = ratio_of(item, HeldAgainst::base);
    // Gains come after all regressions.
    if (item.verdict() == Verdict::improved && with_gains) return 1 - std::min(ratio, 0.999);
    return item.verdict() == Verdict::regressed ? 1 + ratio : 0;
  };
  explain_each(experiment, worst_in_turns(run, size), HeldAgainst::base, run);
}

void explain_overheads(const Experiment& experiment, Run& run) {
  const auto size = [](const Case& item) {
    if (!item.head.measured() || !item.head.overhead || !item.info.machine.gpu.empty()) return 0.0;
    const bool over = item.assessment.budget.value_or(Budget()).status == BudgetStatus::over;
    const bool costly = item.info.starred && item.head.overhead->low >= plain_ratio;
    return over || costly ? item.head.overhead->value : 0;
  };
  explain_each(experiment, worst_in_turns(run, size), HeldAgainst::reference, run);
}

void note_lack_of_base(Run& run) {
  const auto lacks_cause = [](const Case& item) {
    return item.verdict() == Verdict::regressed && !item.assessment.cause && !item.info.kernel &&
           item.info.machine.gpu.empty();
  };
  if (std::ranges::any_of(run.cases, lacks_cause))
    run.notes.push_back(note(NoteCode::causes_need_base));
}

void explain_in_full(const Experiment& experiment, Explanation& explanation) try {
  Case& item = explanation.run.cases.at(0);
  const HeldAgainst against = experiment.is_paired() ? HeldAgainst::base : HeldAgainst::reference;
  Explainer explainer(experiment, explanation.run, against);
  const auto profiles = explainer.profile(item, longest_recording / 2);
  if (!profiles) return;
  const auto& [other, head] = *profiles;
  const bool differs =
      experiment.is_paired()
          ? item.verdict() == Verdict::regressed || item.verdict() == Verdict::improved
          : !other.spots.empty() && item.head.overhead.value().low > 1.03;
  if (differs) explanation.places = explainer.add_causes(item, *profiles);
  if (explanation.reference && item.head.counts.contains("allocations"))
    explanation.reference->counts["allocations"] = rounded(allocations_in(other), 2);
  item.assessment.flame = causes::flame_graph(other, head);
  explanation.lines = causes::time_by_line(other, head, explainer.root());
  explanation.instructions = causes::time_by_instruction(other, head, explainer.root());
  explanation.folded_stacks = {causes::folded_stacks(other), causes::folded_stacks(head)};
} catch (const os::Interrupted&) {
  explanation.run.complete = false;
}

}  // namespace tare::workflows
