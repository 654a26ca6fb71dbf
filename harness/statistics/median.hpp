// The median of samples, with bounds that stay valid however often one looks while sampling. Every
// verdict on a live measurement rests on these.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace tare::statistics {

/// A positive quantity and its bounds. With too few samples for any, they are 0 and infinity.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;

  bool operator==(const Estimate&) const = default;
};

/// `samples` is not empty.
double median(std::vector<double> samples);

/// How many of `count` samples may lie on the wrong side of a bound that the median is shown to
/// pass, at a one-sided error rate of `alpha`. Nothing if even unanimity shows nothing.
///
/// This is a sequential sign test: a likelihood ratio against a fair coin, mixed uniformly over the
/// coin's bias (Robbins' method of mixtures). By Ville's inequality the error rate holds over all
/// counts at once, so one may look after every sample and stop for any reason.
std::optional<std::size_t> dissent_allowed(std::size_t count, double alpha);

/// The fewest samples that give bounds.
std::size_t fewest_samples(double alpha);

/// The median, with order statistics as bounds that are each wrong, ever, with probability at most
/// `alpha`. It assumes independent samples and nothing about their distribution.
Estimate estimate_median(std::vector<double> samples, double alpha);

/// The median, with the bounds that `lead` more samples lie inside than outside. If each sample
/// lies past a value with probability q, a bound ever passes that value with probability at most (q
/// / (1 - q)) ^ lead, as in the gambler's ruin.
Estimate estimate_by_lead(std::vector<double> samples, std::size_t lead);

/// Holds whenever both sides' bounds do.
Estimate quotient(const Estimate& numerator, const Estimate& denominator);

}  // namespace tare::statistics
