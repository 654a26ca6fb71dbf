// Two profiles side by side, as tables and pictures show them. The base may be empty.
#pragma once

#include "causes/profile.hpp"
#include "model/explanation.hpp"

namespace tare::causes {

/// By lines of source, the largest change first. Files in `root` are named from there.
std::vector<TimeShare> time_by_line(const Profile& base, const Profile& head,
                                    const std::filesystem::path& root);
/// Likewise by kinds of instruction, whatever their registers.
std::vector<TimeShare> time_by_instruction(const Profile& base, const Profile& head,
                                           const std::filesystem::path& root);

/// Without the boxes that are too narrow to see.
std::vector<FlameBox> flame_graph(const Profile& base, const Profile& head);

/// A line for each stack, such as "main;solve;memcpy 1200", with picoseconds for one operation.
std::string folded_stacks(const Profile& profile);

}  // namespace tare::causes
