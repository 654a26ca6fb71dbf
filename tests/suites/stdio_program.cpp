// A Google Benchmark program that writes its results as the streams of libc++ do: with fwrite.
// With LAST=N, its buffer is always full N bytes before the end of a text.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <sstream>
#include <string_view>

namespace {

class StdioReporter : public benchmark::JSONReporter, std::stringbuf {
 public:
  explicit StdioReporter(const char* path) : path_(path), stream_(this) {}

  bool ReportContext(const Context& context) override {
    file_ = std::fopen(path_, "w");
    SetOutputStream(&stream_);
    return JSONReporter::ReportContext(context);
  }

  void Finalize() override {
    JSONReporter::Finalize();
    sync();
  }

 private:
  int sync() override {
    const std::string text = str();
    str("");
    const char* const given = std::getenv("LAST");
    const std::size_t last = std::min(text.size(), given != nullptr ? std::stoul(given) : 0);
    std::fwrite(text.data(), 1, text.size() - last, file_);
    std::fwrite(text.data() + text.size() - last, 1, last, file_);
    return std::fflush(file_);
  }

  const char* path_;
  std::ostream stream_;
  std::FILE* file_ = nullptr;
};

void allocate(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const auto number = std::make_unique<int>();
    benchmark::DoNotOptimize(*number);
  }
}
BENCHMARK(allocate);

}  // namespace

int main(int argc, char** argv) {
  constexpr std::string_view option = "--benchmark_out=";
  std::unique_ptr<StdioReporter> reporter;
  for (int k = 1; k != argc; ++k) {
    if (std::string_view(argv[k]).starts_with(option))
      reporter = std::make_unique<StdioReporter>(argv[k] + option.size());
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks(nullptr, reporter.get());
}
