#pragma once

#include "vicinal/read.hpp"

#include <functional>

namespace vicinal {

/// Where every reader puts its samples. It checks them, and either keeps them all or hands them
/// on in batches.
class Collector {
public:
  using Consumer = std::function<void(const Dataset& batch)>;

  explicit Collector(const ReadOptions& options, Consumer consumer = {})
      : options(options), consumer_(std::move(consumer)) {}

  /// Announces samples, so that too many are refused before they are read.
  void expect(Index samples, Index features);
  void add(std::span<const double> values, const std::optional<std::string>& label,
           const std::string& name = {});
  /// Makes the samples so far the training part of a split, and the rest its test part.
  void start_test_part() { training_part_ = count_; }
  void note(std::string text);
  Dataset finish();

  [[nodiscard]] Index count() const { return count_; }

  const ReadOptions& options;
  Dataset data;

private:
  void hand_on();

  Consumer consumer_;
  Index count_ = 0;
  std::optional<Index> training_part_;
};

/// Refuses an array of that shape if it is past the limits. Returns its number of values.
Index checked_size(const std::vector<Index>& shape, const std::string& what);

/// The shortest text for a numeric label: 3.0 is "3".
std::string number_label(double value);

/// Reads any format into the collector. Errors name the path.
void read_into(Collector& collector, const std::filesystem::path& path);

} // namespace vicinal
