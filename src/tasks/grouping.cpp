#include "tasks/grouping.hpp"

#include "pipeline/selection/groups.hpp"

#include <Eigen/QR>

namespace vicinal {

namespace {

/// For each column, the curve of a sorted `target` that fits it best: a cubic in the target, plus
/// one in its rank, which follows a logarithm or a saturation over a skewed target.
Mat trends_along(const Eigen::VectorXf& target, const MatRef& samples) {
  const Eigen::ArrayXd ranks = Eigen::ArrayXd::LinSpaced(target.size(), -1, 1);
  Eigen::ArrayXd values = target.array().isNaN().select(0, target).cast<double>();
  values -= values.mean();
  values /= values.abs().maxCoeff();
  Eigen::MatrixXd terms(target.size(), 7);
  terms << ranks.pow(0), ranks, ranks.square(), ranks.cube(), values, values.square(),
      values.cube();
  return (terms * terms.colPivHouseholderQr().solve(samples.cast<double>())).cast<float>();
}

/// Makes groups of a table's stretches if it is a log, and returns how many.
Index group_log(const Kind& kind, const Schema& schema, const MatRef& samples, const Mat& numbers,
                Classes& classes) {
  constexpr Index most_sensors = 200; // wider rows are pictures or signals, in some order of theirs
  // Rows that are merely listed by maker or by year reach about 0.7.
  constexpr float least_correlation = 0.8F;
  constexpr Index lopsided = 20; // times as many steps one way as the other
  if (classes.count == 0 || kind.has_nuisances || schema.image || !schema.axis.empty() ||
      schema.channels > 0 || samples.cols() > most_sensors) {
    return 0;
  }
  const Indices rows = all_indices(samples.rows());
  if (numbers.size() == 0) {
    return group_stretches(samples, rows, least_correlation, classes);
  }
  const Eigen::ArrayXf steps =
      numbers.col(0).tail(samples.rows() - 1) - numbers.col(0).head(samples.rows() - 1);
  const Index rises = (steps > 0).count();
  const Index falls = (steps < 0).count();
  const bool is_sorted = std::max(rises, falls) > lopsided * std::min(rises, falls);
  // To sort by the target makes neighbours alike in what it explains, and only time in the rest.
  constexpr float least_in_the_rest = 0.5F;
  return is_sorted ? group_stretches(samples, rows, least_in_the_rest, classes,
                                     trends_along(numbers.col(0), samples))
                   : group_stretches(hstack(samples, numbers.leftCols(1)), rows, least_correlation,
                                     classes);
}

/// Joins the groups of repeated shots of one specimen. Returns how many groups fewer that makes.
Index join_shots(const Kind& kind, const MatRef& samples, Classes& classes) {
  constexpr Index fewest = 6; // in a class, to show two specimens with three shots each
  if (samples.rows() > most_searched || classes.largest() < fewest) {
    return 0;
  }
  for (const Mat& rows : kind.without_lighting(samples)) {
    if (const Index joined = join_specimens(rows, classes)) {
      return joined;
    }
  }
  return 0;
}

} // namespace

std::string log_remark(Index stretches) {
  return concat("each row is much like the one before, as in a log, so they are tested in ",
                stretches, " stretches of time");
}

std::vector<Message> find_groups(const Kind& kind, const Schema& schema, const MatRef& samples,
                                 const Mat& numbers, const GroupSearch& search, Classes& classes) {
  std::vector<Message> remarks;
  Index joined = join_duplicates(samples, classes, search.indicators);
  joined += search.shots ? join_shots(kind, samples, classes) : 0;
  if (joined > 0) {
    remarks.emplace_back(joined,
                         joined > 1
                             ? " samples are duplicates or near duplicates of others, so each is"
                             : " sample is a duplicate or near duplicate of another, so it is",
                         " held out with its original");
  }
  if (const Index stretches = search.log ? group_log(kind, schema, samples, numbers, classes) : 0) {
    remarks.emplace_back(log_remark(stretches), "; ", Hint{"groups"}, " overrules this");
  }
  return remarks;
}

void group_alike(Task& task, Prepared& data) {
  Indices rows = all_indices(std::ssize(data.rows));
  const bool has_pool =
      std::erase_if(rows, [&](Index i) { return data.classes.of[i] == no_class; }) > 0;
  if (rows.empty()) {
    return;
  }
  const auto some = has_pool ? std::optional(data.subset(rows)) : std::nullopt;
  const Prepared& labelled = some ? *some : data;
  const bool guesses =
      std::ranges::all_of(data.specimens, [](Index digest) { return digest == 0; });
  // An inspector looks at each sort of good samples apart.
  const GroupSearch search{.shots = guesses,
                           .log = guesses && !task.info.finds_faults,
                           .indicators = task.coding ? task.coding->indicators() : 0};
  Classes found = labelled.classes;
  for (const Message& remark : find_groups(*task.kind, task.schema, labelled.examples().samples,
                                           labelled.numbers, search, found)) {
    task.note(Note::Type::decision, remark);
  }
  if (!has_pool) {
    data.classes = std::move(found);
    return;
  }
  std::vector<std::pair<Index, Index>> pairs;
  for (const Indices& group : found.group_members()) {
    for (const Index k : group) {
      pairs.emplace_back(rows[group[0]], rows[k]);
    }
  }
  join_groups(pairs, data.classes);
}

} // namespace vicinal
