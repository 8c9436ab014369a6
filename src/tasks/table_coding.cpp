#include "tasks/table_coding.hpp"

#include "base/fail.hpp"
#include "vicinal/option.hpp"

namespace vicinal {
namespace {

/// Two categories then lie as far apart as two deviations of a number do.
constexpr float indicator_height = 1.4F;
constexpr float gap_level = -1;

/// The values that get an indicator, the commonest first.
std::vector<float> common_levels(const Row& values, bool is_category) {
  constexpr std::size_t most_levels = 200; // rarer ones cost time, and tell little
  const Index fewest = is_category ? 2 : 3;
  std::map<float, Index> counts;
  for (const float value : values) {
    if (std::isnan(value) || (is_category && value >= 0)) {
      ++counts[std::isnan(value) ? gap_level : value];
    }
  }
  std::vector<float> levels;
  for (const auto& [level, count] : counts) {
    levels.insert(levels.end(), count >= fewest ? 1 : 0, level);
  }
  std::ranges::stable_sort(levels, std::greater(), [&](float level) { return counts[level]; });
  levels.resize(std::min(levels.size(), most_levels));
  return levels;
}

/// The median, the mean and the deviation of the values that are there.
Eigen::Vector3f statistics_of(const Row& values) {
  std::vector<float> known(values.begin(), values.end());
  std::erase_if(known, [](float value) { return std::isnan(value); });
  known.resize(std::max<std::size_t>(known.size(), 1));
  const auto row = Row::Map(known.data(), std::ssize(known));
  const double mean = row.cast<double>().mean();
  const auto deviation =
      static_cast<float>(std::sqrt((row.cast<double>().array() - mean).square().mean()));
  const float median = quantile(row, 0.5F);
  // A constant column is scaled by its own size, so that its unit still does not matter.
  return {median, static_cast<float>(mean),
          deviation > 0 ? deviation
          : median != 0 ? std::abs(median)
                        : 1};
}

} // namespace

TableCoding TableCoding::learn(const MatRef& samples, const Schema& schema, bool indicators) {
  Mat statistics(3, samples.cols());
  std::vector<float> pairs;
  for (Index j = 0; j < samples.cols(); ++j) {
    const Row values = samples.col(j);
    statistics.col(j) = statistics_of(values);
    for (const float level : common_levels(values, !schema.columns[j].categories.empty())) {
      pairs.insert(pairs.end(), {static_cast<float>(j), level});
    }
  }
  State state;
  if (indicators && !pairs.empty()) {
    state.put("indicators", Mat::Map(pairs.data(), std::ssize(pairs) / 2, 2));
  } else { // numbers need a common scale only beside indicators
    statistics.row(1).setZero();
    statistics.row(2).setOnes();
  }
  state.put("statistics", statistics);
  return {state, schema};
}

TableCoding::TableCoding(const State& state, const Schema& schema)
    : state(state), offsets_(schema.columns.size()) {
  const Mat& statistics = state.get("statistics", 3, offsets_.size());
  medians_ = statistics.row(0);
  centres_ = statistics.row(1);
  scales_ = statistics.row(2);
  for (Index j = 0; const Column& column : schema.columns) {
    sources.insert(sources.end(), column.categories.empty() ? 1 : 0, j);
    offsets_[j++] = column.offset;
  }
  const Mat pairs = state.has("indicators") ? state.get("indicators", State::some, 2) : Mat(0, 2);
  levels_ = pairs.col(1);
  for (const auto& pair : pairs.rowwise()) {
    const bool is_column = pair[0] >= 0 && pair[0] < static_cast<float>(offsets_.size());
    sources.push_back(is_column ? std::lround(pair[0]) : 0);
    if (!is_column || pair[1] < gap_level ||
        pair[1] + 1 > static_cast<float>(schema.columns[sources.back()].categories.size())) {
      fail("the model's categories are malformed; train it again");
    }
  }
  if (sources.empty()) {
    fail("no column holds numbers, or a category that two samples share; add samples or columns");
  }
}

Mat TableCoding::encoded(const MatRef& samples, bool keeps_gaps) const {
  Mat rows(samples.rows(), sources.size());
  const Index count = numbers();
  for (Index i = 0; i < rows.rows(); ++i) {
    for (Index k = 0; k < count; ++k) {
      const Index j = sources[k];
      float value = std::isnan(samples(i, j)) && !keeps_gaps ? medians_[j] : samples(i, j);
      if (std::abs(value - offsets_[j]) < std::abs(value)) { // it still has its offset
        value = static_cast<float>(value - offsets_[j]);
      }
      rows(i, k) = (value - centres_[j]) / scales_[j];
    }
    for (Index k = 0; k < levels_.size(); ++k) {
      const float value = samples(i, sources[count + k]);
      const bool is_on = levels_[k] == gap_level ? std::isnan(value) : value == levels_[k];
      rows(i, count + k) = is_on ? indicator_height : 0;
    }
  }
  return rows;
}

Mat TableCoding::decoded(const MatRef& changed, const MatRef& given) const {
  const Mat before = encoded(given);
  Mat rows = given;
  for (Index i = 0; i < rows.rows(); ++i) {
    for (Index k = 0; k < changed.cols(); ++k) {
      const Index j = sources[k];
      const bool is_new = changed(i, k) != before(i, k);
      if (k < numbers() && (is_new || std::isnan(given(i, j)))) {
        rows(i, j) = centres_[j] + scales_[j] * changed(i, k);
      } else if (is_new && 2 * changed(i, k) > indicator_height &&
                 levels_[k - numbers()] != gap_level) {
        rows(i, j) = levels_[k - numbers()];
      }
    }
  }
  return rows;
}

Mat TableCoding::by_column(const MatRef& values) const {
  Mat greatest = Mat::Zero(values.rows(), offsets_.size());
  for (Index k = 0; const Index j : sources) {
    greatest.col(j) = greatest.col(j).cwiseMax(values.col(k++));
  }
  return greatest;
}

void TableCoding::forget_rare_categories(Schema& schema, Mat& given) const {
  const std::vector<Column> all = schema.columns;
  for (Column& column : schema.columns) {
    column.categories.assign(column.categories.empty() ? 0 : 1, "");
  }
  for (Index k = numbers(); const float level : levels_) {
    const Index j = sources[k++];
    if (const Index number = std::lround(level); number >= 0) {
      Labels& kept = schema.columns[j].categories;
      kept.resize(std::max(std::ssize(kept), number + 1));
      kept[number] = all[j].categories[number];
    }
  }
  for (Index j = 0; j < given.cols(); ++j) {
    for (float& value : given.col(j).head(all[j].categories.empty() ? 0 : given.rows())) {
      value = std::isnan(value) || !cell_text(schema.columns[j], value).empty() ? value : -1;
    }
  }
}

Labels TableCoding::names(const Schema& schema) const {
  Labels all;
  for (const Index j : sources) {
    const Index k = std::ssize(all) - numbers();
    all.push_back(concat(
        schema.feature_names.empty() ? concat("column ", j + 1) : schema.feature_names[j],
        k < 0                     ? ""
        : levels_[k] == gap_level ? " missing"
                                  : "=" + schema.columns[j].categories[std::lround(levels_[k])]));
  }
  return all;
}

std::string cell_text(const Column& column, float value) {
  if (column.categories.empty()) {
    return std::isnan(value) ? "" : to_string(Value(column.offset + value));
  }
  const bool is_known = value >= 0 && value + 1 <= static_cast<float>(column.categories.size());
  return is_known ? column.categories[std::lround(value)] : "";
}

Mat as_numbers(const Dataset& data) {
  const auto samples = mapped(MatrixView(data.samples));
  return data.schema.columns.empty() ? samples
                                     : TableCoding::learn(samples, data.schema).encoded(samples);
}

} // namespace vicinal
