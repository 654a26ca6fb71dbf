// A document as one page, with its plots inside it and no scripts.
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "report/html_parts.hpp"

namespace tare::report {
namespace {

std::string base64(const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  return std::string(Encoder(bytes.data()), Encoder(bytes.data() + bytes.size())) +
         std::string((3 - bytes.size() % 3) % 3, '=');
}

}  // namespace

std::string html(const Document& document) {
  std::string page = page_start(document, "img-src data:");
  for (const Section& section : document.sections) page += html_section(section);
  page += html_section({"The other cases", document.rest});
  page += html_flames(document.flames);
  for (const Plot& plot : document.plots) {
    if (plot.file == "flame.png") continue;
    page += fmt::format("<img alt=\"{}\" src=\"data:image/png;base64,{}\">\n", plot.title,
                        base64(plot.png));
  }
  return page + page_end(document);
}

}  // namespace tare::report
