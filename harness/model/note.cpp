#include "model/note.hpp"

#include <algorithm>

namespace tare {
namespace {

struct NoteKind {
  std::string_view spelling;
  unsigned traits;
  const char* text;
};

/// In the order of NoteCode.
constexpr NoteKind note_kinds[] = {
    {"", plain, "{}"},
#define NOTE(name, ...) {__VA_ARGS__},
#include "model/notes.def"
#undef NOTE
};

const NoteKind& kind_of(NoteCode code) { return note_kinds[static_cast<int>(code)]; }

}  // namespace

bool Note::is(NoteTrait trait) const { return (kind_of(code).traits & trait) != 0; }
std::string Note::spelling() const { return std::string(kind_of(code).spelling) + unknown_code; }
const char* text_of(NoteCode code) { return kind_of(code).text; }

Note stored_note(const std::string& code, const std::string& message) {
  const NoteKind* const kind = std::ranges::find(note_kinds, code, &NoteKind::spelling);
  if (kind == std::end(note_kinds)) return {NoteCode::unknown, message, code};
  return {static_cast<NoteCode>(kind - note_kinds), message};
}

bool has_note(const Notes& notes, NoteCode code) {
  return std::ranges::count(notes, code, &Note::code) != 0;
}

void add_once(Notes& notes, const Note& note) {
  if (std::ranges::count(notes, note) == 0) notes.push_back(note);
}

}  // namespace tare
