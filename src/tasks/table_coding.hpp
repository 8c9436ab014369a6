#pragma once

#include "pipeline/state.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

/// Turns a table's rows into finite numbers: it imputes gaps by the median, and one-hot encodes
/// categories. The columns of numbers come first, and then an indicator for each category and for
/// the gaps of each column. A table with neither passes unchanged.
class TableCoding {
public:
  /// Without `indicators`, gaps are only imputed, as the points of a signal need.
  static TableCoding learn(const MatRef& samples, const Schema& schema, bool indicators = true);
  /// Throws unless the state suits the schema's columns.
  TableCoding(const State& state, const Schema& schema);

  /// NaNs of numbers stay if it `keeps_gaps`, for a model to fill.
  [[nodiscard]] Mat encoded(const MatRef& samples, bool keeps_gaps = false) const;
  /// The `given` samples, with their gaps and each column whose code has `changed` decoded.
  [[nodiscard]] Mat decoded(const MatRef& changed, const MatRef& given) const;
  /// For each given column, the greatest of the values that belong to it.
  [[nodiscard]] Mat by_column(const MatRef& values) const;

  /// Empties the names of the categories that have no indicator, and makes them -1 in the `given`
  /// rows. A rare one may name a person.
  void forget_rare_categories(Schema& schema, Mat& given) const;
  /// The coded columns' names, such as "mass", "island=Dream" and "mass missing".
  [[nodiscard]] Labels names(const Schema& schema) const;

  [[nodiscard]] Index indicators() const { return levels_.size(); }
  /// Whether a row without gaps is its own code.
  [[nodiscard]] bool changes_nothing() const {
    return indicators() == 0 && numbers() == offsets_.size();
  }

  State state;
  /// For each encoded feature, the given column that it is of.
  Indices sources;

private:
  [[nodiscard]] Index numbers() const { return std::ssize(sources) - levels_.size(); }

  Row medians_;
  Row centres_;
  Row scales_;
  RowD offsets_;
  /// For each indicator, the number of its category, or -1 for a gap.
  Row levels_;
};

/// A value of that column as a table would show it. A gap or an unknown category is empty.
std::string cell_text(const Column& column, float value);

/// The samples without categories and gaps, for a look at all of a data set at once.
Mat as_numbers(const Dataset& data);

} // namespace vicinal
