#include "tasks/regress/references.hpp"

#include "base/fail.hpp"
#include "base/number.hpp"
#include "numeric/neighbours.hpp"
#include "numeric/random.hpp"
#include "pipeline/selection/groups.hpp"
#include "vicinal/regress.hpp"

#include <charconv>

namespace vicinal {
namespace {

void require_precision(const RowD& values) {
  constexpr double negligible = 0.002; // of their deviation
  if (values.size() > 2 && values.minCoeff() < values.maxCoeff() &&
      values.cwiseAbs().maxCoeff() * std::numeric_limits<float>::epsilon() >
          negligible * std::sqrt((values.array() - values.mean()).square().mean())) {
    fail("the values to learn differ by less than 32-bit numbers can show; take off their common "
         "offset");
  }
}

} // namespace

Index count_targets(const Labels& labels) {
  Index most = 1;
  for (const std::string& label : labels) {
    most = std::max(most, 1 + std::ranges::count(label, between_targets));
  }
  return most;
}

Mat reference_values(const TrainingSet& data, Index targets) {
  constexpr double largest = 1e30; // sums of such still fit in 32 bits
  MatD values = MatD::Constant(std::ssize(data.labels), targets, NAN);
  for (Index i = 0; i < values.rows(); ++i) {
    const auto refuse = [&](const auto&... fault) {
      fail("row ", i + 1, std::ssize(data.names) > i ? " (" + data.names[i] + ")" : "", fault...);
    };
    const Index count = count_targets({data.labels[i]});
    if (!data.labels[i].empty() && (count > targets || (count == 1 && targets > 1))) {
      refuse(" has ", count, count > 1 ? " values" : " value", ", and the model ", targets,
             targets > 1 ? " targets" : " target", "; give a value or a gap for each");
    }
    for (Index t = 0; const auto piece : std::views::split(data.labels[i], between_targets)) {
      const std::string text(piece.begin(), piece.end());
      values(i, t) = real_or_nan(std::string_view(text).substr(text.starts_with('+') ? 1 : 0));
      if (!(std::abs(values(i, t++)) < largest) && !text.empty()) {
        refuse(" has the value '", text.substr(0, 40),
               "', which is no number; give it one, or leave the row out");
      }
    }
    if (values.row(i).array().isNaN().all()) {
      refuse(" has no value to learn; give it one, or leave the row out");
    }
  }
  Mat rounded = values.cast<float>();
  for (Index t = 0; t < targets; ++t) {
    require_precision(values(known_rows(rounded, t), t));
  }
  return rounded;
}

std::string label_of(const Row& values) {
  std::string label;
  for (Index t = 0; t < values.size(); ++t) {
    label.append(t > 0 ? 1 : 0, between_targets);
    if (std::array<char, 32> text{}; !std::isnan(values[t])) {
      label.append(text.data(), std::to_chars(text.begin(), text.end(), values[t]).ptr);
    }
  }
  return label;
}

Indices known_rows(const Mat& values, Index target) {
  Indices rows = all_indices(values.rows());
  std::erase_if(rows, [&](Index i) { return std::isnan(values(i, target)); });
  return rows;
}

Index join_replicates(const MatRef& samples, const Mat& values, Classes& classes) {
  // More samples of one value are a level of a design, or a rounded value.
  const Index most_replicates = std::min<Index>(samples.rows() / 4, 20);
  constexpr Index enough_tested = 100;
  constexpr double often = 0.3;
  const std::vector<std::uint64_t> prints = fingerprints(values);
  std::map<std::uint64_t, Indices> by_value;
  for (Index i = 0; i < values.rows(); ++i) {
    by_value[prints[i]].push_back(i);
  }
  constexpr Index times_usual = 6;
  Row sizes(values.rows());
  std::ranges::transform(prints, sizes.begin(),
                         [&](std::uint64_t print) { return by_value[print].size(); });
  const Index usual = std::lround(quantile(sizes, 0.5F));
  std::vector<std::pair<Index, Index>> pairs;
  Indices rows;
  for (const Indices& equal : std::views::values(by_value)) {
    // Many samples may stop at a floor such as 0, far more than any specimen has replicates.
    if (std::ssize(equal) <= std::min(most_replicates, times_usual * usual)) {
      std::ranges::transform(equal, std::back_inserter(pairs),
                             [&](Index i) { return std::pair(equal.front(), i); });
    }
  }
  // Only those that no group joins yet are evidence.
  for (const auto& [first, i] : pairs) {
    rows.insert(rows.end(), classes.group_of(first) != classes.group_of(i) ? 1 : 0, i);
  }
  if (constexpr Index fewest = 3; std::ssize(rows) < fewest) {
    return 0;
  }
  rows = Random(0).choose(rows, enough_tested);
  Mat points = samples.rowwise() - column_means(samples);
  points.array().rowwise() /= (points.colwise().stableNorm().array() + 1e-30F).eval();
  const Neighbours nearest =
      NeighbourSearch(points).nearest(take_rows(points, rows), 1, [&](Index k, Index other) {
        return classes.group_of(other) != classes.group_of(rows[k]);
      });
  double alike = 0;
  for (Index k = 0; const Index i : rows) {
    alike += prints[nearest[k++].at(0).index] == prints[i] ? 1 : 0;
  }
  return alike > often * static_cast<double>(rows.size()) ? join_groups(pairs, classes) : 0;
}

} // namespace vicinal
