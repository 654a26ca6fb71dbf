#include "programs/google_benchmark/child.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <boost/algorithm/string/erase.hpp>
#include <set>

#include "os/files.hpp"
#include "os/interrupt.hpp"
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
  if (options.warms_up) given["min_warmup_time"] = "1e-9";
  os::Invocation invocation = program.command(given, options.profiler);
  invocation.discard_output = true;
  // Thread pools take their size from the cores that the process starts with.
  if (options.profiler == nullptr) invocation.cores = os::all_cores();
  timeout_ = invocation.timeout;
  deadline_ = invocation.deadline;

  os::Descriptor theirs;
  if (!options.library.empty()) {
    std::array<int, 2> ends{};
    os::checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()));
    socket_ = os::Descriptor(ends[0]);
    theirs = os::Descriptor(ends[1]);
    invocation.randomises_addresses = true;  // The library keeps it from starting again.
    invocation.prepend("LD_PRELOAD", options.library);
    invocation.environment.push_back(fmt::format("{}={}:{}", protocol::turns::variable,
                                                 status_of(theirs).st_ino,
                                                 status_of(output_).st_ino));
  }
  ending_ = process_.emplace(invocation, -1, errors_.get(), theirs.get()).ending();
}

std::size_t Child::output_size() const {
  return static_cast<std::size_t>(status_of(output_).st_size);
}

void Child::refuse(NoteCode code, const std::string& what) {
  process_.reset();
  throw ProgramError(code, os::with_last_words(what, programs_own_words(errors_.text())));
}

void Child::send(const protocol::turns::Order& order) {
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
  for (double since = os::now(); process_;) {
    if (os::interrupted()) throw os::Interrupted();
    if (silent_seconds_ > timeout_ || since > deadline_)
      refuse(NoteCode::timeout, fmt::format("timed out after {:g} s (--timeout)", timeout_));
    std::array<pollfd, 2> watched = {{{socket_.get(), POLLIN, 0}, {ending_.get(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), 100);
    const double before = std::exchange(since, os::now());
    silent_seconds_ += since - before;
    if (watched[0].revents != 0) {
      Report report;
      if (recv(socket_.get(), &report, sizeof report, 0) == sizeof report) {
        if (report.event == Event::wrote || report.event == Event::loop_ended) silent_seconds_ = 0;
        return report;
      }
      socket_ = os::Descriptor();
    }
    errors_.trim();
    if (process_->has_ended()) return ended();
    if (std::exchange(seen_, output_size()) != output_size()) silent_seconds_ = 0;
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

void Child::freeze(bool frozen) {
  if (process_) process_->freeze(frozen);
}

std::optional<Written> Child::take_result() {
  const auto found = results();
  if (upcoming.empty() || !found.contains(upcoming.front())) return std::nullopt;
  const Written& written = found.at(upcoming.front());
  upcoming.pop_front();
  skip_output();
  return written;
}

std::map<std::size_t, Written> Child::results() const try {
  const os::MappedFile file(output_);
  return parse_results(file.bytes(), taken_, program_, {upcoming.begin(), upcoming.end()});
} catch (const InputError&) {
  return {};  // It is in the middle of a row, or does not write JSON.
}

}  // namespace tare::programs
