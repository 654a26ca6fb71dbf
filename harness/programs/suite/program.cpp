// A tare suite: an executable that links the suite library, and serves requests for slices.
// docs/formats.md has the protocol.
#include "programs/suite/conversation.hpp"
#include "protocol/json.hpp"

namespace tare::programs {
namespace {

using nlohmann::json;

class SuiteLaunch final : public Launch {
 public:
  /// The driver and every `timed` launch share one core, chosen when the first of them starts: they
  /// take turns anyway, and so no wake-up crosses cores and both sides of a pair meet the same one.
  SuiteLaunch(const os::Invocation& invocation, bool timed) : child_(invocation) {
    const int version = receive<json>().value("tare_protocol", 0);
    if (version < 1 || version > protocol::version) {
      throw Refusal(NoteCode::error,
                    fmt::format("it speaks protocol {}, and this driver speaks up to {}", version,
                                protocol::version));
    }
    if (!timed) return;
    core_ = os::CorePin::shared();
    core_->pin(child_.id());
  }

  protocol::Catalog describe() { return ask<protocol::Catalog>({{"op", "describe"}}); }

  void keep_device() { ask<json>({{"op", "keep_device"}}); }

  protocol::Workload open(std::size_t family, const Coordinates& point) override {
    json pairs = json::array();
    for (const auto& [axis, value] : point) pairs.push_back(json::array({axis, value}));
    return ask<protocol::Workload>({{"op", "open"}, {"family", family}, {"point", pairs}});
  }

  void check(std::size_t variant) override { ask<json>({{"op", "check"}, {"variant", variant}}); }

  protocol::Timing slice(std::size_t variant, std::int64_t iterations, Start start) override {
    return ask<protocol::Timing>({{"op", "slice"},
                                  {"variant", variant},
                                  {"iterations", iterations},
                                  {"lead_in", start == Start::warm}});
  }

  void close() override { ask<json>({{"op", "close"}}); }

 private:
  template <class Reply>
  Reply ask(const json& request) {
    child_.send(protocol::encode(request));
    return receive<Reply>();
  }

  template <class Reply>
  Reply receive() {
    try {
      const json reply = json::parse(child_.receive());
      if (reply.contains("skip")) {
        Refusal skip(NoteCode::skip, reply["skip"]);
        skip.goes_on = reply.value("goes_on", false);
        throw Refusal(skip);
      }
      if (reply.contains("error")) {
        throw Refusal(reply.value("device_taken", false) ? NoteCode::device_taken : NoteCode::error,
                      reply["error"]);
      }
      return reply.get<Reply>();
    } catch (const json::exception& error) {
      throw Refusal(NoteCode::error, std::string("a garbled reply: ") + error.what());
    }
  }

  std::shared_ptr<os::CorePin> core_;
  Conversation child_;
};

class SuiteProgram final : public Program {
 public:
  SuiteProgram(Executable& file, const Settings& settings) : arguments_(settings.arguments) {
    arguments_.insert(arguments_.begin(), protocol::serve_flag);
    catalog = SuiteLaunch(file.command(arguments_, nullptr), false).describe();
  }

  std::unique_ptr<Launch> launch(const os::Invocation* profiler) override {
    os::Invocation invocation = executable->command(arguments_, profiler);
    // With small pages, large arrays in two processes differed by a steady 10%, according to which
    // physical pages each had been given. So paired suites ask malloc for huge ones.
    if (paired_ && profiler == nullptr) {
      const char* const own = std::getenv("GLIBC_TUNABLES");
      invocation.environment.push_back(
          fmt::format("GLIBC_TUNABLES=glibc.malloc.hugetlb=1:{}", own == nullptr ? "" : own));
    }
    return std::make_unique<SuiteLaunch>(invocation, profiler == nullptr);
  }

  std::unique_ptr<Launch> keep_device() override {
    try {
      auto keeper = std::make_unique<SuiteLaunch>(executable->command(arguments_, nullptr), false);
      keeper->keep_device();
      return keeper;
    } catch (const Refusal&) {
      return nullptr;  // An older suite cannot. Any other fault will show in the timed launches.
    }
  }

  void pair_with(Program& other) override {
    paired_ = dynamic_cast<SuiteProgram&>(other).paired_ = true;
  }

 private:
  std::vector<std::string> arguments_;
  bool paired_ = false;
};

}  // namespace

extern const Framework suite_framework = {.noun = "a tare suite",
                                          .marker = "tare_protocol",
                                          .sliced = true,
                                          .open = make_program<SuiteProgram>};

}  // namespace tare::programs
