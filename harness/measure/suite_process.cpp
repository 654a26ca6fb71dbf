#include "measure/suite_process.hpp"

#include <fmt/core.h>
#include <sched.h>

#include "protocol/json.hpp"

namespace tare::measure {
namespace {

using nlohmann::json;

/// Holds the driver on the core where the scheduler has it now, which is an idle one if any is.
class CoreLease {
 public:
  CoreLease() {
    sched_getaffinity(0, sizeof allowed_, &allowed_);
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &core_);
    pin(0);
  }
  CoreLease(const CoreLease&) = delete;
  CoreLease& operator=(const CoreLease&) = delete;
  ~CoreLease() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

  static std::shared_ptr<CoreLease> shared() {
    static std::weak_ptr<CoreLease> current;
    auto lease = current.lock();
    if (!lease) current = lease = std::make_shared<CoreLease>();
    return lease;
  }

  void pin(pid_t process) const { sched_setaffinity(process, sizeof core_, &core_); }

 private:
  cpu_set_t allowed_{};
  cpu_set_t core_{};
};

class SuiteProcess final : public Session {
 public:
  SuiteProcess(Executable& executable, double timeout) : child_(executable), timeout_(timeout) {
    const int version = receive<json>().value("tare_protocol", 0);
    if (version < 1 || version > protocol::version) {
      throw Refusal(Outcome::failed, "error",
                    fmt::format("it speaks protocol {}, and this driver speaks up to {}", version,
                                protocol::version));
    }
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

  protocol::Timing slice(std::size_t variant, std::int64_t iterations) override {
    return ask<protocol::Timing>(
        {{"op", "slice"}, {"variant", variant}, {"iterations", iterations}});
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
      const json reply = json::parse(child_.receive(timeout_));
      if (reply.contains("skip")) throw Refusal(Outcome::skipped, "skip", reply["skip"]);
      if (reply.contains("error")) throw Refusal(Outcome::failed, "error", reply["error"]);
      return reply.get<Reply>();
    } catch (const json::exception& error) {
      throw Refusal(Outcome::failed, "error", std::string("a garbled reply: ") + error.what());
    }
  }

  std::shared_ptr<CoreLease> lease_;
  ChildProcess child_;
  double timeout_;
};

}  // namespace

protocol::Catalog describe(Executable& executable, double timeout) {
  try {
    return SuiteProcess(executable, timeout).describe();
  } catch (const Refusal& refusal) {
    throw InputError(fmt::format("{} does not answer as a tare suite: {}",
                                 executable.path().string(), refusal.what()));
  }
}

std::unique_ptr<Session> launch(Executable& executable, double timeout) {
  return std::make_unique<SuiteProcess>(executable, timeout);
}

}  // namespace tare::measure
