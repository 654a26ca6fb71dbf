// What a report says, apart from how Markdown or HTML sets it. All of its strings are plain text.
#pragma once

#include "model/history.hpp"
#include "report/digest.hpp"

namespace tare::report {

/// `bad` is exactly a gate that did not pass. `doubtful` passed, with something to look at.
enum class Mood { well, doubtful, bad };

struct Section {
  std::string title;
  std::vector<Line> lines;
  bool urgent = false;  ///< It stands open, above the plots. Only then may its title be a user's.
  std::string summary = {};
  std::string link = {};
};

struct Plot {
  std::string file;
  std::string title;
  std::string png;
};

struct Flame {
  std::string name;   ///< The case's.
  std::string other;  ///< What that is held against: "Base" or "Reference".
  std::vector<FlameBox> boxes;
};

struct Document {
  Mood mood = Mood::well;
  std::string title;
  std::string counts;
  /// Whether the title, the counts and the context say all that a reviewer needs.
  bool brief = false;
  bool has_overheads = false;        ///< A page then says what they are.
  std::vector<Section> sections;     ///< None is empty.
  std::vector<Line> rest;            ///< What needs no attention.
  std::vector<std::string> context;  ///< Sentences: what was measured where, and the run's notes.
  std::vector<Plot> plots;
  std::vector<Flame> flames;
};

/// Every case has a verdict, and the run has its gate.
Document document_of(const Run& run);
/// With its first findings. The site has them all, and starts from the document without any.
Document document_of(const History& history);
Document without_findings(const History& history);

struct Column {
  const char* heading;
  std::string Line::*cell;
};

/// The columns of figures that some of the lines fill.
std::vector<Column> columns_of(const std::vector<Line>& lines);

/// What a line's figures do not say already.
std::vector<std::string> reasons_of(const Line& line);

/// Under 60,000 bytes, and three lines if the document is brief. Images are linked as
/// `image_base`/FILE, or as FILE without a base.
std::string markdown(const Document& document, const std::string& image_base);

/// One page that needs no other file, and has every line.
std::string html(const Document& document);

/// The page of a history's site. It holds `json`, the history as tare writes it, and loads the
/// scripts from files beside it. `remarks` stand under its title.
std::string site_page(const History& history, std::string_view json,
                      const std::vector<std::string>& scripts,
                      const std::vector<std::string>& remarks);

}  // namespace tare::report
