// The options that several commands share. Each function adds a group of them to a command, and
// binds it to the part of a request that it fills.
#pragma once

#include <CLI/CLI.hpp>

#include "workflows/requests.hpp"

namespace tare::cli {

/// An option with a reader of its own, whose errors are given the option's name.
CLI::Option* add(CLI::App& app, const std::string& name, const char* type, const char* help,
                 const std::function<void(const std::string&)>& read);

template <class Path>
CLI::Option* add_path(CLI::App& app, const std::string& name, const char* type, const char* help,
                      Path& path) {
  return add(app, name, type, help, [&path](const std::string& text) {
    if (text.empty()) throw InputError("the path is empty");
    path = text;
  });
}

void add_filter(CLI::App& app, Pattern& filter);
void add_axis(CLI::App& app, Selection& selection, const char* help);
void add_metric(CLI::App& app, std::optional<Metric>& metric);
void add_threshold(CLI::App& app, std::optional<double>& threshold);
void add_json(CLI::App& app, std::optional<workflows::Path>& json);
/// Which cases, and how long one may stay silent.
void add_selection(CLI::App& app, workflows::Measuring& measuring);
/// The seed, the time limit, and how programs are launched.
void add_effort(CLI::App& app, workflows::Measuring& measuring);
void add_cache(CLI::App& app, workflows::Path& folder, std::uintmax_t& limit);
void add_building(CLI::App& app, revisions::Builder& builder);
/// Where baselines and budgets are.
void add_rule_files(CLI::App& app, workflows::Judging& judging);
/// --fail-on and --require-gpu. Failing on instructions sets `count`, if it is given.
void add_strictness(CLI::App& app, judge::Strictness& strictness, bool* count);
void add_require_gpu(CLI::App& app, judge::Strictness& strictness);

}  // namespace tare::cli
