#include "sampling/reference_measurer.hpp"

namespace tare::sampling {
namespace {

using programs::Batch;
using programs::Measurer;
using programs::Request;
using programs::Result;

/// A process runs each case once, in its own order. So the references of one round must ascend.
std::vector<std::vector<Request>> in_rounds(const std::vector<Request>& pairs) {
  std::vector<std::vector<Request>> rounds;
  for (const Request& pair : pairs) {
    const auto round = std::ranges::find_if(rounds, [&](const std::vector<Request>& each) {
      return each.back().family < pair.family && each.back().base_family < pair.base_family;
    });
    (round == rounds.end() ? rounds.emplace_back() : *round).push_back(pair);
  }
  return rounds;
}

/// Each of a side's cases as the head of a pair whose base is its reference.
std::vector<Request> pairs_on(std::size_t side, const Batch& batch) {
  std::vector<Request> pairs;
  for (const Request& request : batch.requests) {
    if (!request.references.at(side)) continue;
    Request& pair = pairs.emplace_back(request);
    pair.family = request.family_on(side).value();
    pair.base_family = request.references.at(side);
    pair.so_far = nullptr;
  }
  return pairs;
}

/// A pair's result as that of its case alone.
Result with_overhead(Result pair, const Metric& metric) {
  if (const auto& failure = pair.base.failure; failure && !pair.head.failure) {
    pair.head = {.failure = programs::ProgramError(
                     failure->code, std::string("its reference: ") + failure->what())};
  }
  if (auto& reading = pair.head.reading) {
    reading->overhead =
        pair.change.value_or(metric.worsening(reading->value, pair.base.reading.value().value));
  }
  pair.base = {};
  pair.change.reset();
  return pair;
}

class ReferenceMeasurer final : public Measurer {
 public:
  ReferenceMeasurer(programs::Program& head, programs::Program* base)
      : metric_(head.metric),
        own_(head.measurer(base)),
        of_pairs_{head.measurer(&head), base == nullptr ? nullptr : base->measurer(base)} {}

  std::unique_ptr<Measurer> for_another_job() const override {
    auto other = std::make_unique<ReferenceMeasurer>(*this);
    for (auto* each : {&other->own_, &other->of_pairs_.front(), &other->of_pairs_.back()}) {
      if (!*each) continue;
      *each = (*each)->for_another_job();
      if (!*each) return nullptr;
    }
    return other;
  }

  Notes notes() const override {
    Notes all = own_->notes();
    for (const Note& each : of_pairs_[0]->notes()) add_once(all, each);
    return all;
  }

  void run(const Batch& batch, std::mt19937_64& random) override {
    Batch rest = batch;
    // Without a base, the pair shows all that there is to know of a case.
    std::erase_if(rest.requests,
                  [](auto& each) { return each.references[0] && !each.base_family; });
    std::array<std::map<std::size_t, Result>, 2> overheads;
    bool goes_on = true;
    for (std::size_t side = 0; side != 2; ++side) {
      Batch round = batch;
      round.take = [&](const Result& pair) {
        const Result result = overheads.at(side)[pair.index] = with_overhead(pair, metric_);
        if (std::ranges::count(rest.requests, pair.index, &Request::index) == 0)
          goes_on = batch.take(result);
        return goes_on;
      };
      for (const std::vector<Request>& pairs : in_rounds(pairs_on(side, batch))) {
        round.requests = pairs;
        if (goes_on) of_pairs_.at(side)->run(round, random);
      }
    }
    rest.take = [&](Result result) {
      for (std::size_t side = 0; side != 2; ++side) {
        if (const auto pair = overheads.at(side).extract(result.index))
          add_overhead(pair.mapped(), side == 0 ? result.head : result.base, result);
      }
      return batch.take(result);
    };
    if (goes_on && !rest.requests.empty()) own_->run(rest, random);
  }

 private:
  static void add_overhead(const Result& pair, Result::OfSide& side, Result& result) {
    result.seconds += pair.seconds;
    result.set_up_seconds += pair.set_up_seconds;
    result.needs_machine |= pair.needs_machine;
    if (side.reading && pair.head.reading) side.reading->overhead = pair.head.reading->overhead;
    if (!side.failure) side.failure = pair.head.failure;
  }

  Metric metric_;
  std::shared_ptr<Measurer> own_;
  std::array<std::shared_ptr<Measurer>, 2> of_pairs_;  ///< In the head, and in the base.
};

}  // namespace

std::unique_ptr<Measurer> reference_measurer(programs::Program& head, programs::Program* base) {
  return std::make_unique<ReferenceMeasurer>(head, base);
}

}  // namespace tare::sampling
