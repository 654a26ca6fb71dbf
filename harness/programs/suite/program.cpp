#include "programs/suite/program.hpp"

#include <fmt/format.h>

#include "os/host.hpp"
#include "programs/suite/conversation.hpp"
#include "protocol/json.hpp"

namespace tare::measure {
namespace {

using nlohmann::json;

class SuiteProcess final : public Session {
 public:
  SuiteProcess(const Invocation& invocation, Pinning pinning) : child_(invocation) {
    const int version = receive<json>().value("tare_protocol", 0);
    if (version < 1 || version > protocol::version) {
      throw Refusal(Outcome::failed, "error",
                    fmt::format("it speaks protocol {}, and this driver speaks up to {}", version,
                                protocol::version));
    }
    if (pinning == Pinning::none) return;
    lease_ = CoreLease::shared();
    lease_->pin(child_.id());
  }

  protocol::Catalog describe() { return ask<protocol::Catalog>({{"op", "describe"}}); }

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
      if (reply.contains("skip")) throw Refusal(Outcome::skipped, "skip", reply["skip"]);
      if (reply.contains("error")) throw Refusal(Outcome::failed, "error", reply["error"]);
      return reply.get<Reply>();
    } catch (const json::exception& error) {
      throw Refusal(Outcome::failed, "error", std::string("a garbled reply: ") + error.what());
    }
  }

  std::shared_ptr<CoreLease> lease_;
  Conversation child_;
};

}  // namespace

protocol::Catalog describe_suite(const Invocation& invocation) {
  return SuiteProcess(invocation, Pinning::none).describe();
}

std::unique_ptr<Session> launch_suite(const Invocation& invocation, Pinning pinning) {
  return std::make_unique<SuiteProcess>(invocation, pinning);
}

}  // namespace tare::measure
