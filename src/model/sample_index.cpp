#include "model/sample_index.hpp"

#include "base/fail.hpp"
#include "pipeline/selection/groups.hpp"

#include <set>

namespace vicinal {

SampleIndex SampleIndex::extract(State& state, Index classes) {
  SampleIndex index;
  if (state.has("ledger")) {
    index.lines = state.get("ledger", State::some, 3);
    if (index.lines.col(2).minCoeff() < 0 ||
        index.lines.col(2).maxCoeff() >= static_cast<float>(classes)) {
      fail("the model's list of samples is malformed; train it again");
    }
  }
  state = state.without({"ledger"});
  return index;
}

Indices SampleIndex::enter(const Examples& examples, bool once_only) {
  using Line = std::array<float, 3>;
  std::set<Line> seen;
  for (Index i = 0; i < lines.rows() && once_only; ++i) {
    seen.insert({lines(i, 0), lines(i, 1), lines(i, 2)});
  }
  Mat added(examples.samples.rows(), 3);
  Indices rows;
  for (Index i = 0; i < added.rows(); ++i) {
    const std::uint64_t print = fingerprint(
        {examples.samples.row(i).data(), static_cast<std::size_t>(examples.samples.cols())});
    const Line line{static_cast<float>(print >> 24U), static_cast<float>(print & 0xFFFFFFU),
                    static_cast<float>(examples.classes.of[i])};
    std::ranges::copy(line, &added(i, 0));
    if (line[2] >= 0 && (!once_only || seen.insert(line).second)) {
      rows.push_back(i);
    }
  }
  lines = vstack(lines, take_rows(added, rows));
  return rows;
}

void SampleIndex::renumber(const Indices& renumbering) {
  for (float& number : lines.col(2)) {
    number = static_cast<float>(renumbering[static_cast<Index>(number)]);
  }
  Indices rows = all_indices(lines.rows());
  std::erase_if(rows, [&](Index i) { return lines(i, 2) < 0; });
  lines = take_rows(lines, rows);
}

Row SampleIndex::sizes(Index classes) const {
  Row counts = Row::Zero(classes);
  for (const float number : lines.col(2)) {
    ++counts[static_cast<Index>(number)];
  }
  return counts;
}

} // namespace vicinal
