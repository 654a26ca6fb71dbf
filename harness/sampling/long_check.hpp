// A short launch of a program's own loop can miss what an ordinary run shows: a cost that is rare,
// that begins late, or that follows another case. So each case also gets one long launch. If that
// disagrees with the short ones, and a second does too, the case is timed by long launches.
#pragma once

#include <optional>
#include <vector>

#include "model/note.hpp"

namespace tare::sampling {

/// How a case's next launch is run.
enum class Length {
  short_loop,
  long_loop,  ///< The cases before it run only briefly.
  full_loop,  ///< Likewise, and it is as long as in an ordinary run however many cases there are.
  ordinary,   ///< They run for as long as it does.
};

/// About what a case of an ordinary run takes, in seconds.
inline constexpr double full_seconds = 0.8;

/// The seconds of a long loop: those, or less where the program has many cases.
/// Two identical programs need least.
double long_seconds(std::size_t cases, bool is_identical);

class LongCheck {
 public:
  /// What one launch showed.
  struct Sample {
    std::optional<double> change;  ///< Nothing for a case without a base.
    double nanoseconds = 0;        ///< Of an iteration in the head.
  };

  /// From a case's notes, since one that was timed by long launches before is so again.
  explicit LongCheck(const Notes& notes = {});

  /// For a program whose launches are all of one length.
  void waive() { stage_ = Stage::trusts_short; }

  void add_short(const Sample& sample);
  /// Returns the notes that the case gets if this launch ends the trust in the short ones.
  Notes add_long(const Sample& sample);
  /// Sets the first long launch against the short ones so far, if there are enough.
  void weigh();

  bool lacks_short() const { return stage_ == Stage::unchecked && shorts_.size() < 2; }
  bool lacks_long() const { return stage_ == Stage::unchecked && !first_; }
  bool is_open() const { return stage_ == Stage::unchecked || has_doubts(); }
  bool has_doubts() const { return stage_ == Stage::doubted || stage_ == Stage::unexplained; }
  bool trusts_long() const { return stage_ == Stage::trusts_long; }
  /// Whether its next launch must tell if the difference comes from long runs of other cases. No
  /// other may then be timed in that launch.
  bool may_follow_others() const;
  Length length() const { return length_; }

 private:
  enum class Stage { unchecked, doubted, unexplained, trusts_short, trusts_long };
  enum class Difference { none, worse, better, longer, shorter };

  Difference difference(const Sample& sample) const;
  bool fades(const Sample& sample) const;
  bool is_unexplained(const Sample& sample) const;
  Sample typical() const;

  Stage stage_ = Stage::unchecked;
  Length length_ = Length::short_loop;
  std::vector<Sample> shorts_;
  std::optional<Sample> first_;
};

}  // namespace tare::sampling
