#include "tasks/inspect/sorts.hpp"

#include "numeric/random.hpp"
#include "tasks/inspect/detector.hpp"
#include "tasks/prepare.hpp"

namespace vicinal {
namespace {

/// The points that steps of at most that length lead to from the `first`.
Indices within_reach(const Mat& distances, Index first, float step) {
  Indices reached{first};
  for (std::size_t k = 0; k < reached.size(); ++k) {
    for (const Index j : all_indices(distances.rows())) {
      if (distances(reached[k], j) <= step && std::ranges::count(reached, j) == 0) {
        reached.push_back(j);
      }
    }
  }
  return reached;
}

} // namespace

Index count_parts(const Classes& classes, const Indices& rows) {
  return std::ssize(classes.subset(rows).group_members());
}

std::vector<Indices> by_sort(const Prepared& data, const Indices& rows, Index fewest) {
  std::map<Index, Indices> members;
  for (const Index i : rows) {
    members[data.sorts.empty() ? 0 : data.sorts[i]].push_back(i);
  }
  std::vector<Indices> sorts;
  Indices& largest = std::ranges::max_element(members, {}, [](const auto& entry) {
                       return entry.second.size();
                     })->second;
  for (Indices& own : std::views::values(members)) {
    if (&own != &largest && (std::ssize(own) < fewest || count_parts(data.classes, own) < 2)) {
      std::ranges::copy(std::exchange(own, {}), std::back_inserter(largest));
    }
  }
  std::ranges::sort(largest);
  std::ranges::copy_if(std::views::values(members), std::back_inserter(sorts),
                       std::not_fn(&Indices::empty));
  return sorts;
}

std::vector<Indices> by_cluster(const Examples& examples, const Indices& rows, const Row& units) {
  constexpr Index enough = 60;
  constexpr Index fewest_parts = 8; // a smaller cluster may be one of faults
  constexpr float apart = 4;        // in squared distances
  const Indices some = drawn_from(examples.samples, rows, enough);
  const Mat points = take_rows(examples.samples, some).array().rowwise() / units.array();
  const Mat distances = squared_distances_within(points);
  const Index least = std::max(fewest_parts, points.rows() / 5);
  for (Index first = 0; first < points.rows() && points.rows() >= 2 * least; ++first) {
    const float radius = quantile(distances.row(first),
                                  static_cast<float>(least) / static_cast<float>(points.rows()));
    const Indices inside = within_reach(distances, first, apart * radius);
    const Index parts = count_parts(examples.classes, take(some, inside));
    if (parts >= least && count_parts(examples.classes, some) - parts >= least) {
      std::array<Indices, 2> halves;
      const NeighbourSearch search(points);
      for (const Index i : rows) {
        const Index nearest =
            search.nearest(Mat(examples.samples.row(i).cwiseQuotient(units)), 1)[0][0].index;
        halves[std::ranges::count(inside, nearest)].push_back(i);
      }
      std::vector<Indices> lots = by_cluster(examples, halves[1], units);
      std::ranges::move(by_cluster(examples, halves[0], units), std::back_inserter(lots));
      return lots;
    }
  }
  return {rows};
}

} // namespace vicinal
