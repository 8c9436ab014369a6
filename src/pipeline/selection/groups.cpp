#include "pipeline/selection/groups.hpp"

#include "base/fail.hpp"
#include "base/unicode.hpp"
#include "solvers/projection/graph.hpp"
#include "vicinal/limits.hpp"

#include <bit>
#include <unordered_map>

namespace vicinal {
namespace {

/// Pairs of classmates that are far closer than a sample's few nearest usually are.
std::vector<std::pair<Index, Index>> near_duplicates(const MatRef& samples,
                                                     const Classes& classes) {
  // Among many samples or few features, close pairs come by chance.
  if (samples.rows() > 5000 || samples.cols() < 32) {
    return {};
  }
  Mat points = samples;
  for (auto point : points.rowwise()) {
    point.stableNormalize();
  }
  points.rowwise() -= column_means(points);
  const Neighbours nearest = nearest_classmates(points, classes, 6);
  std::vector<float> reaches;
  for (const auto& found : nearest) {
    if (!found.empty()) {
      reaches.push_back(found.back().squared_distance);
    }
  }
  if (reaches.empty()) {
    return {};
  }
  const float limit =
      std::max(0.02F * quantile(Row::Map(reaches.data(), std::ssize(reaches)), 0.5F),
               1e-5F * total_variance(points));
  std::vector<std::pair<Index, Index>> pairs;
  for (Index i = 0; i < points.rows(); ++i) {
    for (const auto& [squared_distance, j] : nearest[i]) {
      if (squared_distance < limit) {
        pairs.emplace_back(i, j);
      }
    }
  }
  return pairs;
}

} // namespace

Classes number_classes(const Labels& labels, Labels& names) {
  std::unordered_map<std::string, Index> numbers;
  // An old model may have two spellings of a name as two classes, so exact matches come first.
  for (const bool exact : {true, false}) {
    for (Index c = 0; c < std::ssize(names); ++c) {
      numbers.emplace(exact ? names[c] : comparable(names[c]), c);
    }
  }
  Classes classes;
  for (const std::string& label : labels) {
    const auto [entry, is_new] =
        numbers.try_emplace(numbers.contains(label) ? label : comparable(label), std::ssize(names));
    if (is_new) {
      names.push_back(label);
    }
    if (std::ssize(names) > limits::classes) {
      fail("the data has more than ", limits::classes,
           " classes, which is the limit; are the labels the right column?");
    }
    classes.of.push_back(entry->second);
  }
  classes.count = std::ssize(names);
  return classes;
}

Indices number_groups(const Labels& names) {
  std::unordered_map<std::string, Index> numbers;
  Indices groups;
  for (const std::string& name : names) {
    groups.push_back(numbers.try_emplace(name, std::ssize(numbers)).first->second);
  }
  return groups;
}

std::vector<std::uint64_t> fingerprints(const MatRef& samples) {
  // Model files hold them, so they must not change. The factor is 2⁶⁴ over the golden ratio.
  constexpr std::uint64_t factor = 0x9E3779B97F4A7C15ULL;
  constexpr int turn = 23;
  constexpr unsigned spare_bits = 16;
  std::vector<std::uint64_t> prints;
  for (const auto& sample : samples.rowwise()) {
    std::uint64_t hash = 0;
    for (const float value : sample) {
      hash = (std::rotl(hash, turn) ^ std::bit_cast<std::uint32_t>(value + 0.0F)) * factor + 1;
    }
    prints.push_back(hash >> spare_bits);
  }
  return prints;
}

Index join_duplicates(const MatRef& samples, Classes& classes) {
  Indices parents = all_indices(samples.rows());
  const auto root = [&](Index i) {
    while (parents[i] != i) {
      i = parents[i] = parents[parents[i]];
    }
    return i;
  };
  const auto join = [&](Index i, Index j) {
    const Index a = root(i);
    const Index b = root(j);
    parents[std::max(a, b)] = std::min(a, b);
    return a != b ? 1 : 0;
  };
  std::unordered_map<Index, Index> first_of_group;
  for (Index i = 0; i < std::ssize(classes.groups); ++i) {
    join(i, first_of_group.try_emplace(classes.groups[i], i).first->second);
  }

  Index joined = 0;
  std::unordered_map<std::uint64_t, Index> first_alike;
  for (Index i = 0; const std::uint64_t print : fingerprints(samples)) {
    joined += join(i, first_alike.try_emplace(print, i).first->second);
    ++i;
  }
  for (const auto& [i, j] : near_duplicates(samples, classes)) {
    joined += join(i, j);
  }
  if (joined > 0 || !classes.groups.empty()) {
    classes.groups = all_indices(samples.rows());
    std::ranges::transform(classes.groups, classes.groups.begin(), root);
  }
  return joined;
}

} // namespace vicinal
