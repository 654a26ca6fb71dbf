// One loop that is spread over all cores in three ways. With SERIAL, each has lost its threads.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <tare/suite/barrier.hpp>
#include <thread>
#include <vector>

namespace threaded {

#ifdef SERIAL
inline constexpr bool is_serial = true;
#else
inline constexpr bool is_serial = false;
#endif

inline const std::vector<std::int64_t> sizes = {4'000, 40'000, 400'000};

/// Workers that each take a part of a job, while the caller takes the first. Between jobs they
/// sleep, or else spin for ever.
class Pool {
 public:
  explicit Pool(bool spins) : spins_(spins) {
    for (unsigned part = 1; part < parts_; ++part)
      workers_.emplace_back([this, part] { serve(part); });
  }
  ~Pool() {
    announce([&] { round_ = -1; });
    for (std::thread& worker : workers_) worker.join();
  }

  void run(const std::function<void(unsigned part, unsigned parts)>& job) {
    job_ = &job;
    busy_ = parts_ - 1;
    announce([&] { ++round_; });
    job(0, parts_);
    await([&] { return busy_ == 0; });
  }

 private:
  void serve(unsigned part) {
    for (long done = 0;; ++done) {
      await([&] { return round_ != done; });
      if (round_ < 0) return;
      (*job_)(part, parts_);
      announce([&] { --busy_; });
    }
  }

  void announce(const auto& change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_all();
  }

  void await(const auto& is_so) {
    while (spins_ && !is_so()) continue;
    if (spins_) return;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, is_so);
  }

  bool spins_;
  unsigned parts_ = is_serial ? 1 : std::thread::hardware_concurrency();
  const std::function<void(unsigned, unsigned)>* job_ = nullptr;
  std::atomic<long> round_ = 0;
  std::atomic<unsigned> busy_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::thread> workers_;
};

/// About 25 ns of arithmetic for each element.
struct Job {
  explicit Job(std::int64_t size) : data(size) {}

  __attribute__((noinline)) void work_on(std::size_t first, std::size_t last) {
    for (std::size_t k = first; k != last; ++k) {
      std::uint64_t x = k + 1;
      for (int step = 0; step != 40; ++step) x = tare::suite::opaque(x * x + 1);
      data[k] = x;
    }
  }

  void by_one_thread() { work_on(0, data.size()); }

  void by_openmp() {
    const std::size_t chunk = data.size() / 40;
#ifndef SERIAL
#pragma omp parallel for
#endif
    for (std::size_t k = 0; k < 40; ++k) work_on(k * chunk, (k + 1) * chunk);
  }

  void by_pool(Pool& pool) {
    pool.run([this](unsigned part, unsigned parts) {
      work_on(data.size() * part / parts, data.size() * (part + 1) / parts);
    });
  }

  std::vector<std::uint64_t> data;
};

}  // namespace threaded
