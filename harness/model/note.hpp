// A note is one fact about a case, a run or a gate: a code for programs and a sentence for people.
// notes.def lists them all. The driver decides by codes and traits, and never by a sentence.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace tare {

enum class NoteCode {
  unknown,  ///< From a later release's file.
#define NOTE(name, ...) name,
#include "model/notes.def"
#undef NOTE
};

/// How the notes with a code are treated.
enum NoteTrait : unsigned {
  plain = 0,
  observed = 1 << 0,        ///< It tells what happened, and stays when the case is judged anew.
  folds = 1 << 1,           ///< Tables count the cases that have it, and do not list them.
  singles_out = 1 << 2,     ///< Tables list the case whatever its verdict.
  in_figures = 1 << 3,      ///< The figures or the counts beside it say the same.
  cause = 1 << 4,           ///< It explains why a case is slow.
  count_rose = 1 << 5,      ///< A counted metric got worse, which an acceptance may allow.
  footnote = 1 << 6,        ///< The terminal says it once, under the table.
  warning = 1 << 7,         ///< It goes to standard error.
  hint = 1 << 8,            ///< A command to run here, which means nothing in a report.
  hidden = 1 << 9,          ///< Only the gate reads it.
  of_method = 1 << 10,      ///< It says how the case is timed, and a baseline keeps it.
  of_open_check = 1 << 11,  ///< It says that the method is not checked yet.
};

struct Note {
  NoteCode code = NoteCode::unknown;
  std::string message;
  std::string unknown_code = {};  ///< As the file spelt it, so that it is written back whole.

  bool is(NoteTrait trait) const;
  std::string spelling() const;
  bool operator==(const Note&) const = default;
};

using Notes = std::vector<Note>;

/// The note that a file holds.
Note stored_note(const std::string& code, const std::string& message);

const char* text_of(NoteCode code);

/// The note whose text is that of `code`, with these values filled in.
template <class... Values>
Note note(NoteCode code, const Values&... values) {
  return {code, fmt::format(fmt::runtime(text_of(code)), values...)};
}

bool has_note(const Notes& notes, NoteCode code);
void add_once(Notes& notes, const Note& note);

}  // namespace tare
