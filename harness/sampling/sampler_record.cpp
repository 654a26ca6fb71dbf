// What a launch adds to a case's observations: its time, rates, allocations, memory and counters.
#include "os/host.hpp"
#include "sampling/sampler.hpp"

namespace tare::sampling {
namespace {

/// Windows are left out: an amortised count depends on the number of calls, and stored counts come
/// from slices.
void count_allocations(Observation& into, const Slices& slices,
                       const protocol::Workload& workload) {
  const suite::AllocationCount made = slices.own_allocations();
  const auto calls = static_cast<std::uint64_t>(slices.iterations);
  const auto per_operation = [&](std::uint64_t total) {
    return static_cast<double>(total) / static_cast<double>(calls) / workload.operations;
  };
  const auto [least, most] = slices.own_bytes_of_a_call();
  into.extend_range("allocated_bytes", {least / workload.operations, most / workload.operations});
  // Each count is the mean over the launches.
  const Counts now = {{"allocations", per_operation(made.calls)},
                      {"allocated_bytes", per_operation(made.bytes)}};
  into.counts.insert(now.begin(), now.end());
  into.counts_vary = into.counts_vary || made.calls % calls != 0 ||
                     now.at("allocations") != into.counts["allocations"];
  for (const auto& [name, value] : now) {
    into.counts[name] +=
        (value - into.counts[name]) / static_cast<double>(into.time_samples.size());
  }
}

/// A peak takes calls of its own. So only a case that allocates makes any, in its first launches,
/// and a slow one makes few. A launch's sample is the highest of them.
void sample_peak(Observation& into, Runner& runner, std::size_t variant) {
  if (!runner.reports_peak() || !into.counts.contains("allocations")) return;
  if (into.counts.at("allocations") == 0) return void(into.counts.emplace("peak_bytes", 0));
  const double pace = runner.arm(variant).pace;
  const bool needs_few = pace > 10e-3 && !into.memory_varies(memory_threshold);
  if (into.time_samples.size() > (needs_few ? 2 : usual_launches)) return;
  double peak = 0;
  for (int calls = pace < 1e-3 ? 8 : pace < 10e-3 ? 4 : 1; calls != 0; --calls)
    peak = std::max(peak, runner.peak_bytes(variant));
  into.extend_range("peak_bytes", {peak, peak});
  into.counts["peak_bytes"] = std::max(into.counts["peak_bytes"], peak);
}

}  // namespace

void Sampler::record(Observation& into, const Slices& slices, const protocol::Workload& workload,
                     bool on_gpu) const {
  const double nanoseconds = slices.mean.value_or(slices.typical()) * 1e9 / workload.operations;
  into.time_samples.push_back(rounded(nanoseconds, 5));
  if (!slices.host_seconds.empty()) {
    into.host.time_samples.push_back(
        rounded(statistics::median(slices.host_seconds) * 1e9 / workload.operations, 5));
  }
  into.batch = workload.operations;
  if (counts_allocations_) count_allocations(into, slices, workload);
  const auto per_nanosecond = [&](double of_a_call) {
    return of_a_call / workload.operations / statistics::median(into.time_samples);
  };
  if (workload.flops > 0) into.gigaflops = rounded(per_nanosecond(workload.flops), 4);
  if (workload.bytes > 0) {
    const double rate = per_nanosecond(workload.bytes);
    into.bandwidth = {rounded(rate, 4), std::nullopt};
    const double peak = plan_.program->catalog.device.peak_bytes_per_second;
    if (on_gpu && peak > 0) into.bandwidth->share_of_peak = rounded(rate * 1e9 / peak, 3);
  }
}

void Sampler::record_overhead(Observation& into, const PairedSlices& pairs, double ratio) {
  into.overhead_samples.push_back(rounded(ratio, 5));
  if (pairs.head.host_seconds.empty() || pairs.base.host_seconds.empty()) return;
  into.host.overhead_samples.push_back(rounded(
      statistics::median(pairs.head.host_seconds) / statistics::median(pairs.base.host_seconds),
      5));
}

void Sampler::sample_memory_and_counters(const Visit& visit, std::size_t variant) {
  const auto add = [&](Observation& side, Runner& runner, std::size_t its_variant) {
    for (const Counter& counter : runner.counters(its_variant)) side.add_counter(counter);
    sample_peak(side, runner, its_variant);
  };
  Case& item = plan_.cases[visit.point.cases.at(variant)];
  add(item.head, head_, variant);
  if (item.base) add(*item.base, base_, visit.point.base_variants.at(variant));
}

void Sampler::note_threads(const Visit& visit, std::size_t variant, Case& item) {
  item.head.cores = CPU_COUNT(&os::all_cores());
  item.head.uses_threads = head_.uses_threads(variant);
  add_once(shared_->notes, note(NoteCode::all_cores, item.head.cores));
  if (!item.base) return;
  item.base->cores = item.head.cores;
  item.base->uses_threads = base_.uses_threads(visit.point.base_variants.at(variant));
}

}  // namespace tare::sampling
