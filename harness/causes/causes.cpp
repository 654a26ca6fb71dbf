#include "causes/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "judge/findings.hpp"

namespace tare::explain {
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
  return *std::max_element(instructions.begin(), instructions.end(),
                           [&](const Instruction& a, const Instruction& b) {
                             return (kind(a) ? a.count : -1) < (kind(b) ? b.count : -1);
                           });
}

class Rules {
 public:
  Rules(const Code& base, const Code& head) : base_(base), head_(head) {}

  std::vector<Note> apply() {
    const Kind any = [](const Instruction&) { return true; };
    if (const auto rise = risen(base_.allocations, head_.allocations, any, 1e9)) {
      const Instruction call = busiest(head_.allocations, any);
      add("new-allocation",
          fmt::format("a new allocation: {} calls {}", call.function, call.callee), *rise);
    }
    if (const auto rise = risen(base_.executed, head_.executed, is_atomic, 50)) {
      const Instruction each = busiest(head_.executed, is_atomic);
      add("new-atomic", fmt::format("a new atomic operation in {}: {}", each.function, each.text),
          *rise);
    }
    call_rule("indirect-call", "a new indirect call", is_indirect);
    call_rule("new-call", "a new call",
              [](const Instruction& each) { return is_call(each) && !is_indirect(each); });
    if (base_.disassembled && head_.disassembled && !vector_rule(computes_on_vectors))
      vector_rule(moves_blocks);
    code_rule();
    if (!base_.disassembled || !head_.disassembled) {
      notes_.push_back({"no-disassembly",
                        "the machine code was not compared, because objdump cannot be run on it; "
                        "install binutils"});
    }
    if (base_.stripped || head_.stripped) {
      notes_.push_back(
          {"stripped", fmt::format("the {} is stripped, so its functions have no names",
                                   head_.stripped ? "head" : "base")});
    }
    return notes_;
  }

 private:
  void add(const char* code, const std::string& what, const std::string& figures) {
    notes_.push_back({code, fmt::format("{} ({})", what, figures)});
  }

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
    return fmt::format("{} per operation, from {}", judge::amount(is), judge::amount(was));
  }

  void call_rule(const char* code, const char* what, const Kind& kind) {
    const auto rise = risen(base_.executed, head_.executed, kind, 10);
    if (!rise) return;
    std::map<std::string, double> gain;
    for (const Instruction& each : head_.executed) gain[each.callee] += kind(each) ? each.count : 0;
    for (const Instruction& each : base_.executed) gain[each.callee] -= kind(each) ? each.count : 0;
    const std::string& callee = std::max_element(gain.begin(), gain.end(), [](auto& a, auto& b) {
                                  return a.second < b.second;
                                })->first;
    const Instruction call = busiest(head_.executed, [&](const Instruction& each) {
      return kind(each) && each.callee == callee;
    });
    add(code,
        fmt::format("{}: {} calls {}{}", what, call.function, callee,
                    call.function == callee ? " of another type" : ""),
        *rise);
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
    add("lost-vectorisation",
        fmt::format("the loop in {} lost its {} instructions, such as {}",
                    head_.executed[0].function, is_string ? "vector or string" : "vector",
                    lost.text.substr(0, lost.text.find(' ', is_string ? 4 : 0))),
        fmt::format("{} per operation, from {}", judge::amount(is), judge::amount(was)));
    return true;
  }

  bool same_code() const {
    return base_.disassembled && head_.disassembled && hot_loop(base_) == hot_loop(head_);
  }

  void code_rule() {
    const bool more = head_.instructions > base_.instructions * (1 + judge::instruction_threshold);
    if (notes_.empty() && same_code()) {
      notes_.push_back(
          {"same-code",
           more ? "the hot code is the same, and runs more often"
                : "the hot code is the same; look at its data, its alignment or the machine"});
    } else if (notes_.empty() && base_.disassembled && head_.disassembled) {
      notes_.push_back(
          {"changed-code",
           "the hot code differs, in no way that has a name; `tare explain` shows how"});
    }
    if (more) notes_.push_back(judge::more_instructions(head_.instructions, base_.instructions));
  }

  const Code& base_;
  const Code& head_;
  std::vector<Note> notes_;
};

}  // namespace

std::vector<Note> causes(const Code& base, const Code& head) { return Rules(base, head).apply(); }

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

}  // namespace tare::explain
