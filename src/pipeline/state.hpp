#pragma once

#include "numeric/classes.hpp"

#include <map>
#include <memory>
#include <string>

namespace vicinal {

/// All that a fit learned, as named matrices. Predictors are built from it alone, so a loaded
/// model is the same as a fresh one, and no method needs code to save itself. Copies share.
class State {
public:
  static constexpr Index any = -1;
  /// Any size but 0.
  static constexpr Index some = -2;

  /// A name is given once: `without` frees it.
  void put(const std::string& name, Mat values);
  void put(const std::string& name, const Classes& classes);

  /// Shares all of `other`, with the prefix before its names.
  void add(const State& other, const std::string& prefix = {});

  /// The arrays whose names start with the prefix, without it. Names with a further '/' stay out.
  [[nodiscard]] State within(const std::string& prefix) const;
  /// As `within`, but names with a further '/' are included.
  [[nodiscard]] State below(const std::string& prefix) const;
  [[nodiscard]] State without(std::initializer_list<const char*> names) const;

  [[nodiscard]] bool has(const std::string& name) const { return arrays_.contains(name); }
  /// Throws unless the matrix has that shape: the state may come from any file.
  [[nodiscard]] const Mat& get(const std::string& name, Index rows = any, Index cols = any) const;
  [[nodiscard]] Classes classes(const std::string& name, Index size, Index count) const;
  [[nodiscard]] std::map<std::string, const Mat*> arrays() const;

  /// The squared distances between an array's rows. No file holds them: they are found once, for
  /// all who share the array.
  [[nodiscard]] const Mat& row_distances(const std::string& name) const;

private:
  struct Array;
  void insert(const std::string& name, std::shared_ptr<Array> array);

  std::map<std::string, std::shared_ptr<Array>> arrays_;
};

/// A state's numbers are finite, so a gap is kept as the largest one.
Mat without_nan(const Mat& values);
Mat with_nan(const Mat& stored);

} // namespace vicinal
