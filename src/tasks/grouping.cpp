#include "tasks/grouping.hpp"

#include "pipeline/selection/groups.hpp"

namespace vicinal {

Index join_alike(const Kind& kind, const MatRef& samples, Classes& classes, Index indicators) {
  const Index copies = join_duplicates(samples, classes, indicators);
  return copies + join_shots([&] { return kind.without_lighting(samples); }, classes);
}

void group_duplicates(Task& task, const MatRef& samples, Classes& classes) {
  const Index indicators = task.coding ? task.coding->indicators() : 0;
  if (const Index joined =
          classes.count > 0 ? join_alike(*task.kind, samples, classes, indicators) : 0;
      joined > 0) {
    task.note(Note::Type::decision, joined,
              joined > 1 ? " samples are duplicates or near duplicates of others, so each is"
                         : " sample is a duplicate or near duplicate of another, so it is",
              " held out with its original");
  }
}

Index group_log(const Kind& kind, const Schema& schema, const MatRef& samples, const Mat& numbers,
                Classes& classes) {
  constexpr Index most_sensors = 200; // wider rows are pictures or signals, in some order of theirs
  // Rows that are merely listed by maker or by year reach about 0.7.
  constexpr float least_correlation = 0.9F;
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
  return is_sorted ? 0
                   : group_stretches(hstack(samples, numbers.leftCols(1)), rows, least_correlation,
                                     classes);
}

std::string log_remark(Index stretches) {
  return concat("each row is much like the one before, as in a log, so they are tested in ",
                stretches, " stretches of time");
}

void group_alike(Task& task, Prepared& data) {
  const MatRef samples = data.examples().samples;
  group_duplicates(task, samples, data.classes);
  // An inspector looks at each sort of good samples apart.
  if (!task.info.finds_faults &&
      std::ranges::all_of(data.specimens, [](Index digest) { return digest == 0; })) {
    if (const Index count =
            group_log(*task.kind, task.schema, samples, data.numbers, data.classes)) {
      task.note(Note::Type::decision, log_remark(count), "; ", Hint{"groups"}, " overrules this");
    }
  }
}

} // namespace vicinal
