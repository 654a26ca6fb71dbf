#include "programs/google_benchmark/child.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <boost/algorithm/string/erase.hpp>
#include <set>

#include "os/files.hpp"
#include "programs/google_benchmark/names.hpp"

namespace tare::programs {
namespace {

using protocol::turns::Event;
using protocol::turns::Report;

static_assert(protocol::turns::socket_descriptor == protocol::socket_descriptor);

struct stat status_of(const os::Descriptor& file) {
  struct stat status {};
  os::checked(fstat(file.get(), &status));
  return status;
}

/// The library describes the machine before the first case, with the driver's padding last and then
/// its own warnings. From 1.8 it also complains, at every case, of the driver's time without a
/// unit.
std::string programs_own_words(std::string errors) {
  boost::erase_all(errors,
                   "-- LOG(0): Value passed to --benchmark_min_time should have a suffix. Eg., "
                   "`30s` for 30-seconds.");
  std::size_t line = errors.find("\ntare_padding: ");
  if (line == std::string::npos) return errors;
  do {
    line = std::min(errors.find('\n', line + 1), errors.size());
  } while (errors.compare(line, 14, "\n***WARNING***") == 0);
  return errors.erase(0, line + 1);
}

}  // namespace

Child::Child(const BenchmarkProgram& program, const std::vector<std::size_t>& families,
             const Options& options)
    : program_(program) {
  std::set<std::string> chosen;
  for (const std::size_t family : families) chosen.insert(program.names[family]);
  for (std::size_t family = 0; family != program.names.size(); ++family) {
    if (chosen.contains(program.names[family])) upcoming.push_back(family);
  }
  // A time without a unit is the one form that every version takes.
  BenchmarkOptions given = {{"filter", exact_filter({chosen.begin(), chosen.end()})},
                            {"min_time", fmt::format("{:.9f}", options.seconds)},
                            {"repetitions", std::to_string(options.repetitions)},
                            {"enable_random_interleaving", "false"},
                            {"out", output_.path()},
                            {"out_format", "json"}};
  cases_ = std::ssize(upcoming);
  least_seconds_ = std::stod(given["min_time"]);
  if (options.warms_up) given["min_warmup_time"] = "1e-9";
  os::Invocation invocation = program.command(given, options.profiler);
  invocation.discard_output = true;
  // Thread pools take their size from the cores that the process starts with.
  if (options.profiler == nullptr) invocation.cores = os::all_cores();

  os::Ends sockets;
  if (!options.library.empty()) {
    sockets = os::open_sockets(SOCK_SEQPACKET);
    socket_ = std::move(sockets.ours);
    invocation.randomises_addresses = true;  // The library keeps it from starting again.
    invocation.prepend("LD_PRELOAD", options.library);
    invocation.environment.push_back(fmt::format("{}={}:{}", protocol::turns::variable,
                                                 status_of(sockets.theirs).st_ino,
                                                 status_of(output_).st_ino));
  }
  process_.emplace(invocation, -1, errors_.get(), sockets.theirs.get());
}

std::size_t Child::output_size() const {
  return static_cast<std::size_t>(status_of(output_).st_size);
}

void Child::refuse(NoteCode code, const std::string& what) {
  process_.reset();
  throw ProgramError(code, os::with_last_words(what, programs_own_words(errors_.text())));
}

void Child::send(protocol::turns::Order order) {
  order.weighs_blocks = order.weighs_blocks && last_.counts_allocations;
  order.cases = cases_;
  order.place = cases_ - std::ssize(upcoming);
  order.least_seconds = least_seconds_;
  // If the process is gone, `receive` says how it went.
  ::send(socket_.get(), &order, sizeof order, MSG_NOSIGNAL);
}

std::optional<Report> Child::ended() {
  const int status = process_->end();
  if (status != 0) refuse(NoteCode::crash, os::describe_ending(status));
  process_.reset();
  return std::nullopt;
}

std::optional<Report> Child::receive() {
  if (process_) process_->resume_timeout();
  while (process_) {
    if (process_->has_timed_out()) refuse(NoteCode::timeout, process_->describe_timeout());
    if (process_->wait({socket_.get()}) != 0) {
      Report report;
      if (recv(socket_.get(), &report, sizeof report, 0) == sizeof report) {
        if (report.event == Event::wrote || report.event == Event::loop_ended)
          process_->restart_timeout();
        last_ = report;
        return report;
      }
      socket_ = os::Descriptor();
    }
    errors_.trim();
    if (process_->has_ended()) return ended();
    if (std::exchange(seen_, output_size()) != output_size()) process_->restart_timeout();
  }
  return std::nullopt;
}

void Child::finish() {
  shutdown(socket_.get(), SHUT_WR);  // The library takes that as the order to step aside.
  while (receive()) continue;
  const auto found = results();
  for (const std::size_t family : upcoming) {
    if (!found.contains(family))
      refuse(NoteCode::crash, "it wrote no result for " + program_.catalog.families[family].name);
  }
}

void Child::pin(std::optional<int> core) {
  if (std::exchange(core_, core) == core) return;
  core ? os::CorePin::pin(last_.thread, *core) : os::CorePin::unpin(last_.thread);
}

void Child::freeze(bool frozen) {
  if (process_) process_->freeze(frozen);
}

std::optional<Written> Child::take_result() {
  if (upcoming.empty()) return std::nullopt;
  const auto found = results_of({upcoming.front()});
  if (found.empty() && results().empty()) return std::nullopt;
  if (found.empty()) {
    program_.shuffles_cases = true;
    process_.reset();
    throw OutOfOrder();
  }
  const Written& written = found.at(upcoming.front());
  upcoming.pop_front();
  skip_output();
  return written;
}

std::map<std::size_t, Written> Child::results_of(const std::vector<std::size_t>& families) const
    try {
  const os::MappedFile file(output_);
  return parse_results(file.bytes(), taken_, program_, families);
} catch (const InputError&) {
  return {};  // It is in the middle of a row, or does not write JSON.
}

}  // namespace tare::programs
