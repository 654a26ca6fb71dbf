#include "report/one_screen.hpp"

namespace tare::report {
namespace {

constexpr std::size_t few = 3;

/// Each goes into a last line that counts the cases of its verdict, as does an earlier such count.
void count_if(std::vector<Line>& lines, const std::function<bool(const Line&)>& is_counted,
              std::string_view noun = "case", std::string_view phrase = "") {
  std::map<Verdict, std::size_t> counts;
  std::erase_if(lines, [&](const Line& line) {
    const bool goes = line.noun == noun || is_counted(line);
    if (goes) counts[line.verdict] += line.cases;
    return goes;
  });
  for (const auto& [verdict, cases] : counts) {
    Line& line = lines.emplace_back();
    std::tie(line.verdict, line.cases, line.folded) = std::tuple(verdict, cases, true);
    line.noun = noun;
    line.name = counted(cases, noun).append(phrase);
  }
}

bool is_only_noisy(const Line& line) {
  return !line.folded && line.verdict == Verdict::inconclusive &&
         line.has_note(NoteCode::change_undecided) && !line.suspect && !line.singled_out &&
         !line.budget_at_stake && !line.has_note(NoteCode::unconfirmed) &&
         !line.has_note(NoteCode::lost_threads);
}

bool is_calm(const Line& line) {
  return !line.folded && !needs_attention(line.verdict) && !line.singled_out && !line.has_cause();
}

}  // namespace

void count_unchanged(std::vector<Line>& lines, std::string_view noun, std::string_view phrase) {
  const auto is_plain = [](const Line& line) {
    return line.verdict == Verdict::unchanged && !line.singled_out && !line.has_cause();
  };
  count_if(lines, is_plain, noun, phrase);
}

void count_calm(std::vector<Line>& lines) {
  const auto is_finding = [](const Line& line) { return !line.folded && !is_calm(line); };
  const auto is_cleared_line = [](const Line& line) {
    return is_calm(line) && is_cleared(line.verdict);
  };
  if (std::ranges::any_of(lines, is_finding) &&
      std::cmp_greater(std::ranges::count_if(lines, is_cleared_line), few))
    count_if(lines, is_cleared_line);
}

void count_undecided(std::vector<Line>& lines) {
  if (std::cmp_greater(std::ranges::count_if(lines, is_only_noisy), few))
    count_if(lines, is_only_noisy);
}

void keep_findings(std::vector<Line>& lines) {
  count_if(lines, [](const Line& line) { return is_only_noisy(line) || is_calm(line); });
  for (Line& line : lines) {
    std::erase_if(line.notes,
                  [](const Note& note) { return note.is(in_figures) || note.is(of_method); });
    if (line.notes.empty()) line.worst.clear();
    line.counters.clear();
  }
}

bool count_last(std::vector<Line>& lines) {
  const auto last = std::ranges::find(lines.rbegin(), lines.rend(), false, &Line::folded);
  if (lines.rend() - last < 2) return false;
  // Far more than a screen holds go at once.
  constexpr std::ptrdiff_t most_kept = 40;
  const Line* const first_counted = lines.data() + std::min(lines.rend() - last - 1, most_kept);
  count_if(lines, [&](const Line& line) { return !line.folded && &line >= first_counted; });
  return true;
}

Notes without_repeats(const Notes& notes) {
  Notes kept;
  for (const Note& note : notes) {
    const auto alike = static_cast<std::size_t>(std::ranges::count(notes, note.code, &Note::code));
    if (alike <= few || note.is(hint)) {
      kept.push_back(note);
    } else if (!has_note(kept, note.code)) {
      kept.push_back({note.code, fmt::format("{} ({} more like this are in the --json.)",
                                             note.message, alike - 1)});
    }
  }
  return kept;
}

}  // namespace tare::report
