#include "programs/printed_cases.hpp"

namespace tare::programs {
namespace {

class PrintedCases final : public HarnessProgram {
 public:
  PrintedCases(Source source, const Settings& settings)
      : HarnessProgram(std::move(source), settings) {
    marks = {.ends = std::bind_front(&formats::CasePattern::gives_value, settings.cases.value()),
             .include_errors = true};
  }

  Printout read(const Output& output) override {
    // A crash may have cut the last line short.
    const std::string whole =
        output.failure ? output.out.substr(0, output.out.rfind('\n') + 1) : output.out;
    std::vector<formats::Figure> figures = settings_.cases.value().figures_in(whole);
    if (figures.empty() && !output.failure) formats::refuse_unmatched(output.out);
    std::vector<std::string> order;
    for (formats::Figure& figure : figures) {
      order.push_back(figure.name);
      // It was rounded to that.
      if (figure.value == 0 && !settings_.metric) figure.value = figure.last_digit / 2;
    }
    Printout printout =
        without_parts(formats::run_of_figures(figures, settings_.metric, "its output").cases);
    printout.order = std::move(order);
    return printout;
  }
};

}  // namespace

std::shared_ptr<Program> open_printed_cases(HarnessProgram::Source source,
                                            const Settings& settings) {
  auto program = std::make_shared<PrintedCases>(std::move(source), settings);
  program->discover();
  return program;
}

}  // namespace tare::programs
