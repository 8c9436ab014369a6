#include "tools/evaluation/significance.hpp"

#include <numbers>

namespace vicinal {
namespace {

/// P(|T| > t). With t = √ν tan θ, Student's density is cos θ to the power of ν - 1.
double student_tail(double t, double freedom) {
  const auto area_from = [&](double angle) {
    constexpr Index steps = 4000;
    const double width = (std::numbers::pi / 2 - angle) / steps;
    const auto middles = angle + width * (Eigen::ArrayXd::LinSpaced(steps, 0, steps - 1) + 0.5);
    return width * middles.cos().abs().pow(freedom - 1).sum();
  };
  return area_from(std::atan(std::abs(t) / std::sqrt(freedom))) / area_from(0);
}

} // namespace

double paired_p_value(const std::vector<Run>& one, const std::vector<Run>& other,
                      const std::vector<Indices>& units, double trained_share) {
  const auto splits = static_cast<double>(units.size());
  std::vector<double> differences;
  std::map<Index, double> by_unit; // what each adds to the mean difference, beyond its share
  for (std::size_t s = 0; s < units.size(); ++s) {
    differences.push_back(one[s].accuracy - other[s].accuracy);
    for (std::size_t i = 0; i < units[s].size(); ++i) {
      const double difference = (one[s].right[i] ? 1 : 0) - (other[s].right[i] ? 1 : 0);
      by_unit[units[s][i]] +=
          (difference - differences.back()) / splits / static_cast<double>(units[s].size());
    }
  }
  const auto [mean, deviation] = spread_of(differences);
  const double unit_freedom = static_cast<double>(by_unit.size()) - 1;
  if (mean == 0 || unit_freedom < 1) {
    return 1;
  }
  double of_units = 1e-12;
  for (const auto& [unit, part] : by_unit) {
    of_units += part * part * (unit_freedom + 1) / unit_freedom;
  }
  // Two training sets share `trained_share` of their samples, and with it that much of their luck.
  // As fewer samples are tested, more of the deviation is the tests' own, which is counted already.
  const double of_training = std::pow(deviation * (1 - trained_share), 2) * trained_share;
  const double of_splits =
      deviation * deviation / splits + of_training + 2 * std::sqrt(of_training * of_units);
  const double variance = of_splits + of_units;
  const double freedom = // Welch and Satterthwaite's
      variance * variance /
      (of_splits * of_splits / std::max(splits - 1, 1.0) + of_units * of_units / unit_freedom);
  return student_tail(mean / std::sqrt(variance), std::min(freedom, 1000.0));
}

} // namespace vicinal
