#include "judge/accepted.hpp"

#include "formats/fields.hpp"

namespace tare::judge {
namespace {

Acceptance read_acceptance(const results::Fields& fields) {
  fields.require_known({"suite", "pattern", "ratio", "removed", "reason"});
  Acceptance entry;
  if (fields.has("suite")) entry.suite = fields.text("suite");
  entry.ratio = fields.optional_number("ratio");
  entry.removed = fields.flag("removed");
  entry.reason = fields.text("reason");
  if (entry.ratio ? *entry.ratio < 1 : !entry.removed) {
    fields.refuse(
        R"(expected the largest "ratio" that is accepted, such as 1.3, or "removed": true)");
  }
  const std::string pattern = fields.text("pattern");
  try {
    entry.pattern = Pattern(pattern);
  } catch (const InputError& error) {
    fields.refuse(error.what());
  }
  return entry;
}

}  // namespace

bool Acceptance::covers(const Case& item) const {
  return suite.value_or(item.suite) == item.suite && pattern.matches(item.name);
}

bool Acceptance::operator==(const Acceptance& other) const {
  return suite == other.suite && pattern.text() == other.pattern.text() && ratio == other.ratio &&
         removed == other.removed && reason == other.reason;
}

std::vector<Acceptance> read_accepted(const std::filesystem::path& file) {
  const results::Json json = results::read_json(file);
  const results::Fields fields(json, file.string());
  fields.require_format(1);
  fields.require_known({"$schema", "format", "accepted"});
  std::vector<Acceptance> entries;
  for (const auto& entry : fields.objects("accepted")) entries.push_back(read_acceptance(entry));
  return entries;
}

const Acceptance* accepted_slowdown(const std::vector<Acceptance>& entries, const Case& item) {
  const auto found = std::find_if(entries.rbegin(), entries.rend(), [&](const Acceptance& entry) {
    return entry.ratio && entry.covers(item);
  });
  return found == entries.rend() ? nullptr : &*found;
}

const Acceptance* accepted_removal(const std::vector<Acceptance>& entries, const Case& item) {
  const auto found = std::find_if(entries.rbegin(), entries.rend(), [&](const Acceptance& entry) {
    return entry.removed && entry.covers(item);
  });
  return found == entries.rend() ? nullptr : &*found;
}

}  // namespace tare::judge
