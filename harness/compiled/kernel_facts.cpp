#include "compiled/kernel_facts.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <boost/regex.hpp>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>

namespace tare::compiled {
namespace {

using suite::KernelRecord;

constexpr std::size_t longest_name = 80;

struct Function {
  int widest_store = 0;
  std::set<std::string> mentions;  ///< Every word in its calls, among them the callees.
};

struct Module {
  int target = 0;
  std::map<std::string, Function> functions;
};

/// The bytes that an instruction such as `st.global.v4.u32` writes to global memory. A store that
/// names no state space is generic, and counts.
int global_store_width(const std::string& instruction) {
  static const boost::regex elsewhere(R"(\.(local|shared|param))");
  static const boost::regex store(R"(st(?:\.[\w:]+)*?(?:\.v(\d))?\.[bsuf](\d+))");
  boost::smatch found;
  if (!instruction.starts_with("st.") || boost::regex_search(instruction, elsewhere) ||
      !boost::regex_match(instruction, found, store)) {
    return 0;
  }
  return (found[1].matched ? std::stoi(found[1]) : 1) * std::stoi(found[2]) / 8;
}

Module read_module(const std::string& ptx) {
  Module module;
  Function* function = nullptr;
  bool in_call = false;
  std::istringstream words(ptx);
  for (std::string word; words >> word;) {
    if (word == ".target" && words >> word) {
      module.target = std::stoi(word.substr(3));
    } else if (word == ".entry" || word == ".func") {
      // A function's result, in brackets, comes before its name.
      if ((words >> std::ws).peek() == '(') std::getline(words, word, ')');
      words >> word;
      function = &module.functions[word.substr(0, word.find_first_of("(;"))];
    } else if (function != nullptr) {
      in_call = in_call || word == "call" || word.starts_with("call.");
      if (in_call) function->mentions.insert(word.substr(0, word.find_first_of(",;")));
      in_call = in_call && !word.ends_with(';');
      function->widest_store = std::max(function->widest_store, global_store_width(word));
    }
  }
  return module;
}

int widest_store(const Module& module, const std::string& name, std::set<std::string>& seen) {
  const auto found = module.functions.find(name);
  if (found == module.functions.end() || !seen.insert(name).second) return 0;
  int widest = found->second.widest_store;
  for (const std::string& callee : found->second.mentions) {
    widest = std::max(widest, widest_store(module, callee, seen));
  }
  return widest;
}

/// An architecture is assembled from the newest PTX that it can run.
int widest_store(const std::vector<Module>& modules, const KernelRecord& record) {
  const Module* source = nullptr;
  for (const Module& module : modules) {
    if (module.target <= std::stoi(record.arch.substr(3)) &&
        module.functions.contains(record.name) &&
        (source == nullptr || module.target > source->target)) {
      source = &module;
    }
  }
  if (source == nullptr) throw std::runtime_error("no PTX was kept for " + record.name);
  std::set<std::string> seen;
  return widest_store(*source, record.name, seen);
}

int number_before(const std::string& line, const std::string& unit) {
  const std::size_t end = line.find(" " + unit);
  return end == std::string::npos ? -1 : std::stoi(line.substr(line.rfind(' ', end - 1) + 1));
}

}  // namespace

std::vector<KernelRecord> read_kernel_facts(const std::string& ptxas_log,
                                            const std::vector<std::string>& ptx) {
  std::vector<KernelRecord> records;
  std::istringstream lines(ptxas_log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("Compiling entry function '") != std::string::npos) {
      std::istringstream quoted(line);
      KernelRecord& record = records.emplace_back(KernelRecord{"", "", {-1, -1, 0, 0}});
      for (std::string* part : {&line, &record.name, &line, &record.arch}) {
        std::getline(quoted, *part, '\'');
      }
    } else if (!records.empty()) {
      // The functions that a kernel calls are listed under it, and count towards it.
      suite::KernelFacts& facts = records.back().facts;
      facts.registers = std::max(facts.registers, number_before(line, "registers"));
      facts.stack = std::max({facts.stack, number_before(line, "bytes stack frame"),
                              number_before(line, "bytes cumulative stack size")});
      facts.spills += std::max(0, number_before(line, "bytes spill stores")) +
                      std::max(0, number_before(line, "bytes spill loads"));
    }
  }

  std::vector<Module> modules(ptx.size());
  std::transform(ptx.begin(), ptx.end(), modules.begin(), read_module);
  for (KernelRecord& record : records) {
    if (record.facts.registers < 0 || record.facts.stack < 0) {
      throw std::runtime_error("ptxas gave no registers or stack for " + record.name);
    }
    record.facts.widest_store = widest_store(modules, record);
  }
  return records;
}

std::string short_name(const std::string& symbol) {
  static const boost::regex noise(R"(^void |\(anonymous namespace\)::|\w+::)");
  static const boost::regex suffix(R"(\b(\d+)u?l*\b)");
  std::string name = boost::regex_replace(boost::core::demangle(symbol.c_str()), noise, "");
  int depth = 0;
  for (std::size_t k = 0; k < name.size(); ++k) {
    depth += int{name[k] == '<'} - int{name[k] == '>'};
    if (depth == 0 && name[k] == '(') name.resize(k);
  }
  name = boost::regex_replace(boost::regex_replace(name, suffix, "$1"), boost::regex("(,) | (>)"),
                              "$1$2");
  std::replace(name.begin(), name.end(), ' ', '_');
  return name.size() <= longest_name ? name
                                     : name.substr(0, std::min(name.find('<'), longest_name));
}

suite::KernelRecords with_short_names(const std::vector<KernelRecord>& records) {
  std::map<std::string, std::map<std::string, std::map<std::string, suite::KernelFacts>>> tree;
  for (const KernelRecord& record : records) {
    tree[short_name(record.name)][record.name][record.arch] = record.facts;
  }
  suite::KernelRecords named;
  for (const auto& [name, symbols] : tree) {
    int number = 0;
    for (const auto& [symbol, archs] : symbols) {
      const std::string unique = ++number == 1 ? name : name + "#" + std::to_string(number);
      const bool of_toolkit = symbol.starts_with("_ZN3cub") || symbol.starts_with("_ZN6thrust");
      for (const auto& [arch, facts] : archs)
        (of_toolkit ? named.of_toolkit : named.kernels).push_back({unique, arch, facts});
    }
  }
  return named;
}

}  // namespace tare::compiled
