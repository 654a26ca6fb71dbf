#include "causes/causes.hpp"

#include <algorithm>
#include <functional>
#include <optional>

#include "model/metric.hpp"

namespace tare::causes {
namespace {

using Kind = std::function<bool(const Instruction&)>;

constexpr std::size_t longest_listing = 150;

bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

std::string mnemonic(const Instruction& each) {
  const std::string word = each.text.substr(0, each.text.find(' '));
  return word.starts_with('v') ? word.substr(1) : word;
}

/// Logic, shuffles and moves on whole registers serve scalar code too, so they do not count.
bool computes_on_vectors(const Instruction& each) {
  const std::string word = mnemonic(each);
  const bool packed = word.ends_with("ps") || word.ends_with("pd") || word.starts_with('p');
  const auto is = [&](const char* stem) { return has(word, stem); };
  static constexpr std::array stems = {"add", "sub", "mul", "div", "sqrt",
                                       "min", "max", "cmp", "cvt"};
  return packed && has(each.text, "mm") && std::any_of(stems.begin(), stems.end(), is);
}

bool moves_blocks(const Instruction& each) {
  const std::string word = mnemonic(each);
  const bool whole = word.starts_with("movup") || word.starts_with("movap") ||
                     word.starts_with("movdq") || word.starts_with("movnt");
  return (whole && has(each.text, "(") && !has(each.text, "(%rsp)")) ||
         each.text.starts_with("rep stos") || each.text.starts_with("rep movs");
}

bool is_atomic(const Instruction& each) {
  return each.text.starts_with("lock ") || (each.text.starts_with("xchg") && has(each.text, "("));
}

bool is_call(const Instruction& each) { return !each.callee.empty() && !each.enters_allocator; }

/// A call through the table of a library's addresses always has the same target.
bool is_indirect(const Instruction& each) {
  return is_call(each) && has(each.text, "*") && !has(each.text, "*(%rip)");
}

double total(const std::vector<Instruction>& instructions, const Kind& kind) {
  double sum = 0;
  for (const Instruction& each : instructions) sum += kind(each) ? each.count : 0;
  return sum;
}

Instruction busiest(const std::vector<Instruction>& instructions, const Kind& kind) {
  return std::ranges::max(instructions, {},
                          [&](auto& each) { return kind(each) ? each.count : -1; });
}

std::string per_operation(double is, double was) {
  return fmt::format("{} per operation, from {}", amount(is), amount(was));
}

class Rules {
 public:
  Rules(const Code& base, const Code& head) : base_(base), head_(head) {}

  Notes apply() {
    const Kind any = [](const Instruction&) { return true; };
    if (const auto rise = risen(base_.allocations, head_.allocations, any, 1e9)) {
      const Instruction call = busiest(head_.allocations, any);
      add(NoteCode::new_allocation, call.function, call.callee, *rise);
    }
    if (const auto rise = risen(base_.executed, head_.executed, is_atomic, 50)) {
      const Instruction each = busiest(head_.executed, is_atomic);
      add(NoteCode::new_atomic, each.function, each.text, *rise);
    }
    call_rule(NoteCode::indirect_call, is_indirect);
    call_rule(NoteCode::new_call, [](auto& each) { return is_call(each) && !is_indirect(each); });
    if (base_.disassembled && head_.disassembled && !vector_rule(computes_on_vectors))
      vector_rule(moves_blocks);
    code_rule();
    if (!base_.disassembled || !head_.disassembled) add(NoteCode::no_disassembly);
    if (base_.stripped || head_.stripped) add(NoteCode::stripped, head_.stripped ? "head" : "base");
    return notes_;
  }

 private:
  void add(NoteCode code, const auto&... values) { notes_.push_back(note(code, values...)); }

  /// The figures, if the head has more of a kind for its work, and enough to matter at `cost`
  /// instructions each.
  std::optional<std::string> risen(const std::vector<Instruction>& before,
                                   const std::vector<Instruction>& after, const Kind& kind,
                                   double cost) const {
    const double was = total(before, kind);
    const double is = total(after, kind);
    if (is <= was * 1.01 || (is - was) * cost < 0.01 * head_.instructions ||
        (was > 0 && same_code()))
      return std::nullopt;
    return per_operation(is, was);
  }

  void call_rule(NoteCode code, const Kind& kind) {
    const auto rise = risen(base_.executed, head_.executed, kind, 10);
    if (!rise) return;
    std::map<std::string, double> gain;
    for (const Instruction& each : head_.executed) gain[each.callee] += kind(each) ? each.count : 0;
    for (const Instruction& each : base_.executed) gain[each.callee] -= kind(each) ? each.count : 0;
    const std::string& callee =
        std::ranges::max_element(gain, {}, [](auto& each) { return each.second; })->first;
    const Instruction call = busiest(head_.executed, [&](const Instruction& each) {
      return kind(each) && each.callee == callee;
    });
    add(code, call.function, callee, call.function == callee ? " of another type" : "", *rise);
  }

  bool vector_rule(const Kind& kind) {
    const double was = total(base_.executed, kind);
    const double is = total(head_.executed, kind);
    if (was < 0.05 * base_.instructions || is > was / 4 || head_.executed.empty() || same_code())
      return false;
    const Instruction lost = busiest(base_.executed, kind);
    const bool is_string = lost.text.starts_with("rep ");
    // A loop that traded string instructions for vectors, or the reverse, has lost neither.
    if (is > 0.2 * head_.instructions) return false;
    add(NoteCode::lost_vectorisation, head_.executed[0].function,
        is_string ? "vector or string" : "vector",
        lost.text.substr(0, lost.text.find(' ', is_string ? 4 : 0)), per_operation(is, was));
    return true;
  }

  bool same_code() const {
    return base_.disassembled && head_.disassembled && hot_loop(base_) == hot_loop(head_);
  }

  void code_rule() {
    const bool more = head_.instructions > base_.instructions * (1 + instruction_threshold);
    if (notes_.empty() && same_code()) {
      add(NoteCode::same_code,
          more ? ", and runs more often" : "; look at its data, its alignment or the machine");
    } else if (notes_.empty() && base_.disassembled && head_.disassembled) {
      add(NoteCode::changed_code);
    }
    if (more)
      add(NoteCode::more_instructions, amount(head_.instructions) + " instructions per operation",
          "base", amount(base_.instructions));
  }

  const Code& base_;
  const Code& head_;
  Notes notes_;
};

}  // namespace

Notes name_causes(const Code& base, const Code& head) { return Rules(base, head).apply(); }

std::vector<std::string> hot_loop(const Code& code) {
  double most = 0;
  for (const Instruction& each : code.executed) most = std::max(most, each.count);
  std::vector<std::string> lines;
  for (const Instruction& each : code.executed) {
    if (each.count < most / 8 || each.text.empty() || has(each.text, "nop") ||
        lines.size() == longest_listing)
      continue;
    lines.push_back(each.callee.empty() ? each.text : each.text + " " + each.callee);
  }
  return lines;
}

std::vector<std::string> diff(const std::vector<std::string>& before,
                              const std::vector<std::string>& after) {
  // common[i][j] is the length of that subsequence for the lines from i and j on.
  std::vector common(before.size() + 1, std::vector<int>(after.size() + 1, 0));
  for (std::size_t i = before.size(); i-- != 0;) {
    for (std::size_t j = after.size(); j-- != 0;) {
      common[i][j] = before[i] == after[j] ? common[i + 1][j + 1] + 1
                                           : std::max(common[i + 1][j], common[i][j + 1]);
    }
  }
  std::vector<std::string> lines;
  for (std::size_t i = 0, j = 0; i != before.size() || j != after.size();) {
    if (i != before.size() && j != after.size() && before[i] == after[j]) {
      lines.push_back("  " + before[i++]);
      ++j;
    } else if (j == after.size() || (i != before.size() && common[i + 1][j] >= common[i][j + 1])) {
      lines.push_back("- " + before[i++]);
    } else {
      lines.push_back("+ " + after[j++]);
    }
  }
  return lines;
}

}  // namespace tare::causes
