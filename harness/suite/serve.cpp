// A suite's side of the protocol: reads the driver's requests, and sends the replies.
#include <fcntl.h>
#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string_view>

#include "protocol/json.hpp"
#include "suite/allocations.hpp"
#include "suite/bench.hpp"
#include "tare/suite.hpp"

namespace tare::suite {
namespace {

using nlohmann::json;

/// Null if no family has one.
Device* device_of(const Suite& suite) {
  Device* device = nullptr;
  for (const FamilyDefinition& family : suite.families()) {
    if (family.device != nullptr) device = family.device;
  }
  return device;
}

protocol::Catalog describe(const Suite& suite, protocol::Catalog catalog) {
  for (const FamilyDefinition& family : suite.families()) {
    auto& entry = catalog.families.emplace_back(protocol::FamilyEntry{
        family.name, family.version, family.device != nullptr, family.axes, {}});
    for (const auto& variant : family.variants) {
      entry.variants.push_back({variant.name, variant.starred});
    }
  }
  if (Device* const device = device_of(suite)) catalog.device = device->status();
  catalog.kernels = recorded_kernels();
  catalog.reports_stalls = catalog.times_host = catalog.can_be_cold = true;
  catalog.counts_allocations = sees_every_allocation() && catalog.device.counts_allocations;
  catalog.reports_peak = catalog.reports_kept = catalog.counts_allocations && sees_every_release();
  return catalog;
}

/// Runs `work`, and turns what it throws into the protocol's two kinds of refusal.
template <class Work>
json guarded(const FamilyDefinition* family, const Work& work) {
  try {
    return work();
  } catch (const SkipThatMayLeak& skip) {
    return {{"skip", skip.what()}};
  } catch (const Skip& skip) {
    return {{"skip", skip.what()}, {"goes_on", true}};
  } catch (const DeviceTaken& error) {
    return {{"error", error.what()}, {"device_taken", true}};
  } catch (const std::exception& error) {
    if (family != nullptr && family->device != nullptr && family->device->ran_out_of_memory()) {
      return {{"skip", too_little_memory}, {"goes_on", true}};
    }
    return {{"error", error.what()}};
  }
}

class Server {
 public:
  Server(const Suite& suite, protocol::Catalog toolchain)
      : suite_(suite), toolchain_(std::move(toolchain)) {}

  json answer(const json& request) {
    const auto op = request.at("op").get<std::string>();
    if (op == "open") family_ = &suite_.families().at(request.at("family").get<std::size_t>());
    return guarded(family_, [&]() -> json {
      if (op == "describe") return describe(suite_, toolchain_);
      if (op == "open") {
        bench_.reset();
        const Point point{request.at("point").get<Coordinates>()};
        return bench_.emplace(*family_, point, request.value("cold", false)).workload();
      }
      if (op == "slice")
        return bench_.value().time(request.at("variant"), request.at("iterations"),
                                   request.value("lead_in", false));
      if (op == "check") return bench_.value().check(request.at("variant"));
      if (op == "peak") return bench_.value().peak(request.at("variant"));
      if (op == "close") {
        bench_.reset();
      } else if (op == "keep_device") {
        if (Device* const device = device_of(suite_)) device->keep_started();
      } else {
        throw std::invalid_argument("unknown request: " + op);
      }
      return json::object();
    });
  }

 private:
  const Suite& suite_;
  protocol::Catalog toolchain_;
  const FamilyDefinition* family_ = nullptr;
  std::optional<Bench> bench_;
};

int answer_driver(Server& server) {
  fcntl(protocol::socket_descriptor, F_SETFD, FD_CLOEXEC);
  FILE* const requests = fdopen(protocol::socket_descriptor, "r");
  if (requests == nullptr) throw std::runtime_error("no driver is connected");
  const auto send = [](const json& reply) {
    return dprintf(protocol::socket_descriptor, "%s", protocol::encode(reply).c_str()) > 0;
  };
  char* line = nullptr;
  std::size_t capacity = 0;
  bool connected = send({{"tare_protocol", protocol::version}});
  while (connected && getline(&line, &capacity, requests) > 0) {
    connected = send(server.answer(json::parse(line)));
  }
  std::free(line);
  std::fclose(requests);
  return 0;
}

/// Checks the cases whose names contain `part`, in this process and at the first value of each
/// size, for a debugger or a sanitizer to watch.
int check_here(const Suite& suite, std::string_view part) {
  int passed = 0;
  int failed = 0;
  int skipped = 0;
  for (const FamilyDefinition& family : suite.families()) {
    std::vector<Axis> axes = family.axes;
    for (Axis& axis : axes) {
      if (axis.largest > 0 && !axis.values.empty()) axis.values.resize(1);
    }
    for (const Coordinates& point : combinations(axes)) {
      for (std::size_t variant = 0; variant != family.variants.size(); ++variant) {
        const std::string name = case_name(family.name, point, family.variants[variant].name);
        if (name.find(part) == std::string::npos) continue;
        json refusal = guarded(&family, [&] {
          Bench bench(family, Point{point});
          bench.check(0);
          if (variant != 0) bench.check(variant);
          return json();
        });
        ++(refusal.empty() ? passed : refusal.contains("skip") ? skipped : failed);
        if (refusal.empty()) continue;
        refusal.erase("goes_on");
        fmt::print("{} {}", name, protocol::encode(refusal));
      }
    }
  }
  fmt::print("{} passed, {} failed, {} skipped\n", passed, failed, skipped);
  return failed == 0 && passed > 0 ? 0 : 3;
}

}  // namespace

KernelRecords& recorded_kernels() {
  static KernelRecords records;
  return records;
}

int serve(int argc, char** argv, const char* compiler, const char* flags) {
  count_this_thread_apart();
  try {
    Suite suite;
    declare(suite);
    const std::string_view mode = argc > 1 ? argv[1] : "";
    if (mode == protocol::serve_flag) {
      Server server(suite, {compiler, flags, {}, {}, {}});
      return answer_driver(server);
    }
    if (mode == "--check") return check_here(suite, argc > 2 ? argv[2] : "");
    fmt::print(stderr,
               "This is a tare suite. Measure it with `tare run PATH`, or check its outputs\n"
               "in this process with `PATH --check [PART_OF_A_NAME]`.\n");
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  return 2;
}

}  // namespace tare::suite
