// A flame graph as nested boxes of a page. It needs no script: a box that has the focus grows to
// the whole width.
#include "report/html_parts.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

constexpr const char* flame_style = R"(<style>
.flame, .flame .calls { display: flex } .flame { font-size: .8em; margin-bottom: .8em }
.flame .box { flex: 0 0 auto; min-width: 0; cursor: zoom-in; outline: none }
.flame .box:focus-within { width: 100% !important }
.flame:focus-within .box:not(:focus-within, :focus .box) { display: none }
.flame p { margin: 0 1px 1px 0; text-indent: .3em; color: #1f2328; white-space: nowrap;
           overflow: hidden; text-overflow: ellipsis; border-radius: 2px }
.flame .box:not(:focus-within) > p span { display: none }
.flame :focus > p { white-space: normal; overflow-wrap: anywhere }
</style>
)";

using Boxes = std::vector<FlameBox>;

/// From grey to red by the share of its time that is new, and to blue by the share that is gone.
std::string colour_of(const FlameBox& box, bool has_base) {
  constexpr std::array grey = {227, 231, 235};
  const auto full = box.head > box.base ? std::array{240, 140, 80} : std::array{110, 180, 230};
  const double larger = std::max(box.base, box.head);
  const double strength = has_base && larger > 0 ? std::abs(box.head - box.base) / larger : 0;
  std::string colour = "#";
  for (std::size_t k = 0; k != grey.size(); ++k)
    colour += fmt::format("{:02x}", grey.at(k) + std::lround(strength * (full.at(k) - grey.at(k))));
  return colour;
}

/// The boxes at one depth, from `next` on, within a caller that takes `whole`.
std::string boxes_from(Boxes::const_iterator& next, Boxes::const_iterator end, int depth,
                       double FlameBox::*side, double whole, bool has_base) {
  std::string text;
  while (next != end && next->depth == depth) {
    const FlameBox& box = *next++;
    const std::string calls = boxes_from(next, end, depth + 1, side, box.*side, has_base);
    if (box.*side == 0) continue;
    const auto time = [](double value) { return value == 0 ? "0" : duration(value); };
    const std::string times = has_base ? from_to(time(box.base), time(box.head)) : time(box.head);
    // A box that does not fill its caller has room for its namespaces only when it is widened.
    const double share = box.*side / std::max(whole, box.*side);
    const std::size_t name =
        share > 0.6 ? 0 : box.function.rfind(':', box.function.find("operator")) + 1;
    text += fmt::format(
        R"(<div class="box" tabindex="-1" style="width:{0:.2f}%"><p style="background:{1}" )"
        R"(title="{2}{3}"><span>{2}</span>{3}</p><div class="calls">{4}</div></div>)",
        100 * share, colour_of(box, has_base), escaped(box.function.substr(0, name)),
        escaped(box.function.substr(name) + ": " + times), calls);
  }
  return text;
}

}  // namespace

std::string html_flames(const std::vector<Flame>& flames) {
  if (flames.empty()) return "";
  std::string text = flame_style;
  for (const auto& [name, other, boxes] : flames) {
    FlameBox all;
    for (const FlameBox& box : boxes) {
      if (box.depth == 0)
        std::tie(all.base, all.head) = std::pair(all.base + box.base, all.head + box.head);
    }
    const bool has_base = all.base > 0;
    text += fmt::format(
        "<h2>Where the time of <code>{}</code> goes</h2>\n<p><small>A box is as wide as the time "
        "of a function, and has the functions that it calls below it.{} Click a box to widen it, "
        "and "
        "this text to go back.</small></p>\n",
        escaped(name), has_base ? " Orange has grown, and blue has shrunk." : "");
    for (const auto side : {&FlameBox::base, &FlameBox::head}) {
      if (all.*side == 0) continue;
      auto next = boxes.begin();
      text += fmt::format(
          "<div>{}: {}</div><div class=\"flame\">{}</div>\n",
          side == &FlameBox::base ? other
          : other == "Base"       ? "Head"
                                  : "This case",
          duration(all.*side),
          boxes_from(next, boxes.end(), 0, side, std::max(all.base, all.head), has_base));
    }
  }
  return text;
}

}  // namespace tare::report
