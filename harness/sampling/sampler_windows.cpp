// When a case gets windows, and what becomes of it when they show that it is uneven.
#include "sampling/sampler.hpp"

namespace tare::sampling {

bool Sampler::run_windows(const Arm* base, const Arm& head, PairedSlices& pairs, bool two_builds,
                          const WindowCheck* check) {
  const double base_pace = base != nullptr ? base->pace : head.pace;
  // A call that outlasts a window is a whole window by itself.
  if (std::min(base_pace, head.pace) >= window_) return false;
  Windows windows(window_, base_pace, head.pace);
  if (base != nullptr && two_builds && (check == nullptr || !check->expects_even())) {
    windows.run_in_turns(*base, head, pairs, random_() % 2 == 0);
    return true;
  }
  const bool base_first = base != nullptr && check == nullptr && random_() % 2 == 0;
  if (base_first) windows.run(*base, pairs.base);
  windows.run(head, pairs.head);
  if (base == nullptr || (check != nullptr && !check->needs_base(pairs.head))) return true;
  if (!base_first) windows.run(*base, pairs.base);
  return true;
}

void Sampler::include_slow_calls(std::size_t index, const Arm* base, const Arm& head,
                                 PairedSlices& pairs) {
  Case& item = plan_.cases[index];
  Notes& notes = item.head.notes;
  WindowCheck& check = states_[index].window_check;
  const auto is_uneven = [&] { return has_note(notes, NoteCode::uneven); };
  if (states_[index].launches == 0) {
    using enum WindowCheck::Kind;
    check = WindowCheck(item.base ? two_builds : two_variants);
  }
  if (!is_uneven() && !check.is_open()) return;

  bool timed =
      run_windows(base, head, pairs, item.base.has_value(), is_uneven() ? nullptr : &check);
  if (!is_uneven()) {
    timed ? check.add(pairs) : check.close();
    std::erase_if(notes, [](const Note& each) { return each.code == NoteCode::may_be_uneven; });
    if (check.is_uneven()) {
      notes.push_back(note(NoteCode::uneven, window_ * 1e3));
      if (base != nullptr && !pairs.base.mean)
        timed = run_windows(base, head, pairs, item.base.has_value(), nullptr);
      item.change_samples.clear();
      item.head.forget_samples();
      if (item.base) item.base->forget_samples();
    } else if (timed && check.leans_uneven()) {
      notes.push_back(note(NoteCode::may_be_uneven));
    }
  }
  if (!timed || !is_uneven()) {
    pairs.head.mean = pairs.base.mean = std::nullopt;
  } else if (base != nullptr) {
    pairs.ratio = pairs.ratio_of_means();
  }
}

}  // namespace tare::sampling
