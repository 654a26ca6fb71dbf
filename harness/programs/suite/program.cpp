// A tare suite: an executable that links the suite library, and serves requests for slices.
// docs/formats.md has the protocol.
#include "programs/suite/conversation.hpp"
#include "protocol/json.hpp"

namespace tare::programs {
namespace {

using nlohmann::json;

class SuiteLaunch final : public Launch {
 public:
  /// The driver and every `timed` launch that is pinned share one core, chosen when the first of
  /// them starts: they take turns anyway, and so no wake-up crosses cores and both sides of a pair
  /// meet the same one.
  SuiteLaunch(const os::Invocation& invocation, bool timed, bool cold = false)
      : child_(invocation), is_cold_(cold) {
    const int version = receive<json>().value("tare_protocol", 0);
    if (version < 1 || version > protocol::version) {
      throw ProgramError(NoteCode::error,
                         fmt::format("it speaks protocol {}, and this driver speaks up to {}",
                                     version, protocol::version));
    }
    if (!timed) return;
    core_ = os::CorePin::shared();
    sched_getaffinity(child_.speaker(), sizeof own_cores_, &own_cores_);
  }

  protocol::Catalog describe() { return ask<protocol::Catalog>({{"op", "describe"}}); }

  void keep_device() { ask<json>({{"op", "keep_device"}}); }

  protocol::Workload open(std::size_t family, const Coordinates& point) override {
    always_spins_ = false;  // That may have been the last fixture's pool.
    json pairs = json::array();
    for (const auto& [axis, value] : point) pairs.push_back(json::array({axis, value}));
    json request = {{"op", "open"}, {"family", family}, {"point", pairs}};
    if (is_cold_) request["cold"] = true;
    return ask<protocol::Workload>(request);
  }

  protocol::Checked check(std::size_t variant) override {
    return ask<protocol::Checked>({{"op", "check"}, {"variant", variant}});
  }

  protocol::Timing slice(std::size_t variant, std::int64_t iterations, Start start) override {
    return ask<protocol::Timing>({{"op", "slice"},
                                  {"variant", variant},
                                  {"iterations", iterations},
                                  {"lead_in", start == Start::warm}});
  }

  protocol::Peak peak(std::size_t variant) override {
    return ask<protocol::Peak>({{"op", "peak"}, {"variant", variant}});
  }

  void close() override { ask<json>({{"op", "close"}}); }

  void pin(bool pinned) override {
    if (!core_ || std::exchange(is_pinned_, pinned) == pinned) return;
    if (pinned) return core_->pin(child_.speaker());
    sched_setaffinity(child_.speaker(), sizeof own_cores_, &own_cores_);
  }

  void freeze(bool frozen) override {
    if (std::exchange(is_frozen_, frozen) == frozen) return;
    if (frozen) return child_.freeze(true);
    os::wake_apart(child_.speaker(), [&] { child_.freeze(false); });
  }

  std::optional<os::ThreadSeconds> thread_seconds() override {
    // LLVM's OpenMP spins longest, for 0.2 s.
    const double deadline = os::now() + 0.3;
    while (!always_spins_ && os::other_threads_run(child_.speaker())) {
      os::pause(1e-3);
      always_spins_ = os::now() > deadline;
    }
    return always_spins_ ? std::nullopt : std::optional(os::thread_seconds(child_.speaker()));
  }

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
        ProgramError skip(NoteCode::skip, reply["skip"]);
        skip.goes_on = reply.value("goes_on", false);
        throw ProgramError(skip);
      }
      if (reply.contains("error")) {
        throw ProgramError(
            reply.value("device_taken", false) ? NoteCode::device_taken : NoteCode::error,
            reply["error"]);
      }
      return reply.get<Reply>();
    } catch (const json::exception& error) {
      throw ProgramError(NoteCode::error, std::string("a garbled reply: ") + error.what());
    }
  }

  std::shared_ptr<os::CorePin> core_;
  Conversation child_;
  bool is_cold_;
  cpu_set_t own_cores_{};  ///< All, unless it has bound itself, as OMP_PROC_BIND has it do.
  bool is_pinned_ = false;
  bool is_frozen_ = false;
  bool always_spins_ = false;
};

class SuiteProgram final : public Program {
 public:
  SuiteProgram(Executable& file, const Settings& settings) : arguments_(settings.arguments) {
    arguments_.insert(arguments_.begin(), protocol::serve_flag);
    catalog = SuiteLaunch(file.command(arguments_, nullptr), false).describe();
    const bool has_gpu_cases = std::ranges::any_of(catalog.families, &protocol::FamilyEntry::gpu);
    if (!catalog.reports_stalls || (has_gpu_cases && !catalog.times_host) ||
        (settings.cold && !catalog.can_be_cold)) {
      throw InputError(file.path().string() +
                       " was built with an earlier release of tare; rebuild it with this one");
    }
  }

  std::unique_ptr<Launch> launch(const os::Invocation* profiler) override {
    os::Invocation invocation = executable->command(arguments_, profiler);
    // Left to adapt, malloc's thresholds would decide from the cases that happened to run before
    // where an array lies. The first is the highest that it would adapt to.
    invocation.prepend(
        "GLIBC_TUNABLES",
        "glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.trim_threshold=0x7fffffff");
    // With small pages, large arrays in two processes differed by a steady 10%, according to which
    // physical pages each had been given. So paired suites ask malloc for huge ones.
    if (paired_ && profiler == nullptr)
      invocation.prepend("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
    return start(invocation, profiler == nullptr);
  }

  std::unique_ptr<Launch> launch_with_own_allocator() override {
    return start(executable->command(arguments_, nullptr), true);
  }

  double sample(const SampledCase& wanted, Sampler& sampler) override {
    const auto launch = launch_with_own_allocator();
    const double operations = launch->open(wanted.family, wanted.point).operations;
    launch->check(0);
    if (wanted.variant != 0) launch->check(wanted.variant);
    // With what is not timed, such as restoring its fixture, a call may take far longer.
    const double whole = launch->slice(wanted.variant, 1, Start::cold).wall_seconds;
    const auto calls = wanted.calls_of(std::max(wanted.operation_seconds * operations, whole / 20));
    sampler.set_timed(true);
    launch->slice(wanted.variant, calls, Start::cold);
    sampler.set_timed(false);
    return operations * static_cast<double>(calls);
  }

  std::unique_ptr<Launch> keep_device() override {
    try {
      auto keeper = std::make_unique<SuiteLaunch>(executable->command(arguments_, nullptr), false);
      keeper->keep_device();
      return keeper;
    } catch (const ProgramError&) {
      return nullptr;  // The fault will show in the timed launches.
    }
  }

  void pair_with(Program& other) override {
    paired_ = dynamic_cast<SuiteProgram&>(other).paired_ = true;
  }

 private:
  std::unique_ptr<Launch> start(os::Invocation invocation, bool timed) const {
    // Thread pools take their size from the cores that the process starts with.
    invocation.cores = os::all_cores();
    return std::make_unique<SuiteLaunch>(invocation, timed, timed && executable->settings().cold);
  }

  std::vector<std::string> arguments_;
  bool paired_ = false;
};

}  // namespace

extern const Framework suite_framework = {
    .noun = "a tare suite",
    .marks = [](const Executable& file) { return file.contains("tare_protocol"); },
    .signs = {"tare_protocol"},
    .sliced = true,
    .open = make_program<SuiteProgram>};

}  // namespace tare::programs
