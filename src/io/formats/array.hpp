#pragma once

#include "vicinal/dataset.hpp"

#include <functional>
#include <memory>

namespace vicinal {

/// How numbers are stored.
struct NumberType {
  char kind; // 'f', 'i' or 'u'
  Index width;
  bool big_endian = false;

  [[nodiscard]] bool supported() const;
  void decode(const char* bytes, std::span<double> out) const;
  /// Exact, where 64-bit whole numbers would not be as doubles.
  [[nodiscard]] std::string label(const char* bytes) const;
};

/// A named array in a MAT, NumPy or IDX file, whose values are read on demand.
struct Array {
  std::string name;
  std::vector<Index> shape;
  bool column_major = false;
  /// Fills `out` from that place in storage order. Empty for text, and for unsupported types.
  std::function<void(Index first, std::span<double> out)> read = {};
  Labels text = {};
  /// MATLAB counts from 1, and stacks pictures along the last axis.
  bool from_matlab = false;
  /// What it holds, if that is neither numbers nor text.
  std::string unread = "of a type that is not read";

  /// The label for the value at that place. Empty if `read` is.
  std::function<std::string(Index place)> label = {};

  /// The bits of each value if they are whole numbers, and 0 for real ones.
  int bits = 0;

  /// Sets `read` and `label`, for values that `bytes` gives by their offset and size in bytes.
  void attach(NumberType type, const std::function<std::string(Index, Index)>& bytes);
  /// Sets `read` and `label`, for values in memory that `owner` keeps alive.
  void attach(NumberType type, const void* data, std::shared_ptr<const void> owner);
  /// Sets `read`, for a matrix of compressed columns.
  void attach_sparse(std::vector<Index> starts, std::vector<Index> rows,
                     std::vector<double> entries);

  [[nodiscard]] Index size() const;
  /// The number of axes longer than 1.
  [[nodiscard]] Index rank() const;
  [[nodiscard]] std::vector<double> values() const;
  /// "fea (2414 x 1024)"
  [[nodiscard]] std::string description() const;
};

using Arrays = std::vector<Array>;

/// Refuses an array of that shape if it is past the limits. Returns its number of values.
Index checked_size(const std::vector<Index>& shape, const std::string& what);

/// The shortest text for a numeric label: 3.0 is "3". NaN is the missing label, "".
std::string number_label(double value);

} // namespace vicinal
