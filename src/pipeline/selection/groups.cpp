#include "pipeline/selection/groups.hpp"

#include "base/fail.hpp"
#include "base/unicode.hpp"
#include "numeric/random.hpp"
#include "pipeline/method.hpp"
#include "solvers/projection/graph.hpp"
#include "vicinal/limits.hpp"

#include <bit>
#include <set>
#include <unordered_map>

namespace vicinal {
namespace {

/// Over the samples that have so many classmates, that quantile of the squared distance to the one
/// of that rank. Nothing if they are fewer than `least`.
std::optional<float> usual_distance(const Neighbours& nearest, std::size_t rank, Index least,
                                    float share) {
  std::vector<float> distances;
  for (const auto& found : nearest) {
    if (rank < found.size()) {
      distances.push_back(std::max(found[rank].squared_distance, 0.0F));
    }
  }
  const Index count = std::ssize(distances);
  return count < least ? std::nullopt
                       : std::optional(quantile(Row::Map(distances.data(), count), share));
}

/// Where most samples have replicates, the usual distance leaps from the last of them to the next
/// specimen. Returns a squared distance within that leap, or 0.
float replicate_limit(const Neighbours& nearest, Index most_replicates, float least_leap) {
  const Index most = (std::ssize(nearest) + 1) / 2;
  // Half of a few samples may have a close classmate by chance, so two standard errors are added.
  const float surely_most =
      std::min(0.5F + 1 / std::sqrt(static_cast<float>(nearest.size())), 1.0F);
  for (Index rank = most_replicates - 1; rank > 0; --rank) {
    if (const auto beyond = usual_distance(nearest, rank, most, 0.5F)) {
      // Even along a curve, the squared distance grows only with the square of the rank.
      const float leap = std::max(least_leap, std::pow(1 + 1 / static_cast<float>(rank), 3.0F));
      if (const float within = *usual_distance(nearest, rank - 1, most, surely_most);
          *beyond > leap * within) {
        return std::sqrt(*beyond * within);
      }
    }
  }
  return 0;
}

/// A stray copy is far closer than a sample's few nearest classmates usually are.
float copy_limit(const Neighbours& nearest, const Mat& points) {
  constexpr std::size_t few = 6;
  constexpr float far_closer = 0.02F;
  constexpr float rounding = 1e-5F;
  std::vector<float> reaches;
  for (const auto& found : nearest) {
    if (!found.empty()) {
      reaches.push_back(found[std::min(few, found.size()) - 1].squared_distance);
    }
  }
  return reaches.empty()
             ? 0
             : std::max(far_closer * quantile(Row::Map(reaches.data(), std::ssize(reaches)), 0.5F),
                        rounding * total_variance(points));
}

/// Centred, and logarithmic far from the median. Beside a few huge values, all others would seem
/// equal.
Eigen::VectorXf without_long_tails(const Eigen::VectorXf& column) {
  const Eigen::ArrayXf offsets = column.array() - quantile(column, 0.5F);
  const float usual = quantile(offsets.abs().matrix(), 0.5F);
  const Eigen::ArrayXf drawn_in =
      usual > 0 ? (offsets / usual).unaryExpr([](float value) { return std::asinh(value); }).eval()
                : offsets;
  return drawn_in - drawn_in.mean();
}

/// Fewer clusters than this are a class's own sorts, and not specimens.
constexpr Index fewest_specimens = 6;

/// Pairs of classmates that are copies or replicates of each other. The squared distance must grow
/// by the `least_leap` past a sample's replicates.
std::vector<std::pair<Index, Index>> near_duplicates(const MatRef& samples, const Classes& classes,
                                                     float least_leap) {
  // Among few features, single close pairs come by chance.
  const bool has_few_features = DataStats{.features = samples.cols()}.is_table();
  if (samples.rows() > most_searched || samples.cols() == 0) {
    return {};
  }
  Mat points = samples;
  for (Index i = 0; i < points.rows() && !has_few_features; ++i) {
    points.row(i).stableNormalize();
  }
  points.rowwise() -= column_means(points);
  for (Index j = 0; j < points.cols() && has_few_features; ++j) {
    points.col(j) = without_long_tails(points.col(j)).stableNormalized();
  }
  constexpr Index cap = 60; // the search for larger clusters would cost as much as a fit
  const Index most_replicates = std::min(samples.rows() / fewest_specimens, cap);
  const Neighbours nearest =
      nearest_classmates(points, classes, std::max(most_replicates, fewest_specimens));
  const float limit = std::max(replicate_limit(nearest, most_replicates, least_leap),
                               has_few_features ? 0 : copy_limit(nearest, points));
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

Indices without_copies(const MatRef& samples, const Classes& classes) {
  const auto prints = fingerprints(samples);
  std::set<std::pair<std::uint64_t, Index>> seen;
  Indices rows = all_indices(samples.rows());
  std::erase_if(rows, [&](Index i) { return !seen.emplace(prints[i], classes.of[i]).second; });
  return rows;
}

Index join_groups(const std::vector<std::pair<Index, Index>>& pairs, Classes& classes) {
  Indices parents = all_indices(std::ssize(classes.of));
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
  for (const auto& [i, j] : pairs) {
    joined += join(i, j);
  }
  if (joined > 0 || !classes.groups.empty()) {
    classes.groups = all_indices(std::ssize(classes.of));
    std::ranges::transform(classes.groups, classes.groups.begin(), root);
  }
  return joined;
}

Index join_duplicates(const MatRef& samples, Classes& classes, Index indicators) {
  constexpr float clear_leap = 8;
  auto pairs = near_duplicates(samples.leftCols(samples.cols() - indicators), classes, clear_leap);
  const auto categories = samples.rightCols(indicators);
  std::erase_if(pairs, [&](const auto& pair) {
    return categories.row(pair.first) != categories.row(pair.second);
  });
  std::unordered_map<std::uint64_t, Index> first_alike;
  for (Index i = 0; const std::uint64_t print : fingerprints(samples)) {
    pairs.emplace_back(i, first_alike.try_emplace(print, i).first->second);
    ++i;
  }
  Classes joined = classes;
  const Index count = join_groups(pairs, joined);
  // Rows of few values are equal by chance, and such ties would chain the known groups into one.
  if (count > 0 && DataStats{.features = samples.cols()}.is_table() &&
      std::ssize(classes.group_members()) < samples.rows() &&
      2 * std::ranges::max(joined.group_members(), {}, &Indices::size).size() > joined.of.size() &&
      2 * joined.group_members().size() < classes.group_members().size()) {
    return 0;
  }
  classes = std::move(joined);
  return count;
}

Index join_specimens(const Mat& rows, Classes& classes) {
  constexpr float least_leap = 2; // without their lighting, distances vary little
  const Index count = rows.rows();
  auto pairs = near_duplicates(rows, {Indices(count), 1}, least_leap);
  // What is just as near across the classes is a scene or a light, and no specimen.
  const auto crossing = std::erase_if(
      pairs, [&](const auto& pair) { return classes.of[pair.first] != classes.of[pair.second]; });
  if (4 * crossing > pairs.size()) {
    return 0;
  }
  // A specimen's shots are all near each other. The frames of a film are near in a long chain.
  Classes alone{classes.of, classes.count};
  const Index specimens = count - join_groups(pairs, alone);
  const bool are_cliques = 2 * specimens * (std::ssize(pairs) + count) >= count * count;
  // A few cliques are sorts of a product, and a class that is all one is what is to be recognised.
  const Index repeated = std::ranges::count_if(alone.group_members(),
                                               [](const Indices& one) { return one.size() > 1; });
  const bool are_many = repeated >= std::max(fewest_specimens, 2 * classes.count);
  return are_cliques && are_many ? join_groups(pairs, classes) : 0;
}

Index group_stretches(const MatRef& samples, const Indices& rows, float least_correlation,
                      Classes& classes, const Mat& trends) {
  constexpr Index fewest_rows = 50;
  const Index count = std::ssize(rows);
  const Classes own = classes.subset(rows);
  if (count < fewest_rows || 2 * std::ssize(own.group_members()) < count) {
    return 0;
  }
  Eigen::Array<float, 1, Eigen::Dynamic> steps = Row::Zero(samples.cols());
  auto spreads = steps;
  auto moves = steps;
  const Mat detrended = trends.size() > 0 ? Mat(samples - trends) : Mat();
  const MatRef rest = trends.size() > 0 ? MatRef(detrended) : samples;
  Random random(0);
  for (const Indices& members : own.members()) {
    const Indices in_turn = take(rows, members);
    for (Index k = 0; const Index other : random.shuffled(in_turn)) {
      const Index row = in_turn[k];
      const Index before = in_turn[std::max<Index>(k++ - 1, 0)];
      steps += (rest.row(row) - rest.row(before)).array().square();
      moves += (samples.row(row).array() != samples.row(before).array()).cast<float>();
      spreads += (rest.row(row) - rest.row(other)).array().square();
    }
  }
  // The factors of an experiment's plan seldom move, and a table may be sorted by one column.
  const auto is_moving = 4 * moves > static_cast<float>(count);
  Row correlations = (is_moving && spreads > 0).select(1 - steps / spreads, 0);
  std::ranges::sort(correlations, std::greater());
  if (correlations[std::min(std::max<Index>(is_moving.count() / 5, 1), correlations.size() - 1)] <
      least_correlation) {
    return 0;
  }
  constexpr float memories_per_stretch = 20;
  const auto stretches = std::clamp<Index>(
      std::lround(static_cast<float>(count) * (1 - correlations[0]) / memories_per_stretch), 5, 20);
  Indices& groups = classes.groups;
  groups = groups.empty() ? all_indices(samples.rows()) : groups;
  const Index first = std::ranges::max(groups) + 1;
  for (const Indices& members : own.members()) {
    for (Index k = 0; const Index member : members) {
      groups[rows[member]] = first + k++ * stretches / std::ssize(members);
    }
  }
  return stretches;
}

} // namespace vicinal
