#include "tools/evaluation/splits.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "kinds/kind.hpp"
#include "pipeline/selection/folds.hpp"
#include "pipeline/selection/groups.hpp"
#include "tasks/grouping.hpp"
#include "tasks/regress/references.hpp"
#include "tasks/table_coding.hpp"
#include "tools/output/write.hpp"

#include <set>
#include <utility>

namespace vicinal {

Classes classes_of(const Dataset& data, bool quantities) {
  Labels names;
  Classes classes = number_classes(quantities ? Labels(data.labels.size()) : data.labels, names);
  classes.groups = number_groups(data.groups);
  return classes;
}

Classes classes_to_split(const Dataset& data, const std::string& shape, bool into_folds) {
  Classes classes = classes_of(data, data.quantities);
  const Mat coded = data.schema.columns.empty() ? Mat() : as_numbers(data);
  const MatRef given = mapped(coded.size() > 0 ? viewed(coded) : MatrixView(data.samples));
  // Pictures that a method takes for flat rows are still split as pictures.
  const bool is_open = shape == "auto" || shape == "flat";
  const auto kind = make_kind(
      {is_open ? find_shape(given, data.schema, classes) : shape, given.cols(), data.schema});
  const GroupSearch search{.shots = data.groups.empty(), .log = data.groups.empty() && into_folds};
  const Mat numbers =
      data.quantities && search.log
          ? reference_values({MatrixView(data.samples), data.labels}, count_targets(data.labels))
          : Mat();
  for (const Message& remark : find_groups(*kind, data.schema, given, numbers, search, classes)) {
    announce(remark.text());
  }
  return classes;
}

void check_split(const Split& split, const Labels& groups) {
  if (split.test.empty()) {
    fail("the groups leave nothing to test; train on fewer samples, or give --folds");
  }
  if (groups.empty()) {
    return;
  }
  const Labels trained = take(groups, split.train);
  const std::set known(trained.begin(), trained.end());
  if (const auto both =
          std::ranges::find_if(split.test, [&](Index row) { return known.contains(groups[row]); });
      both != split.test.end()) {
    fail("the given split has the group '", groups[*both],
         "' on both sides; give --folds, or leave out --groups");
  }
}

std::vector<Split> splits_per_class(const Classes& classes, Index per_class, int repeats,
                                    int seed) {
  if (per_class >= classes.largest()) {
    fail("--train-per-class ", per_class, " leaves nothing to test: the largest class has ",
         classes.largest(), " samples");
  }
  Random random(seed);
  std::vector<Split> splits(repeats);
  std::ranges::generate(splits, [&] { return random_split(classes, per_class, random); });
  return splits;
}

std::vector<Split> splits_by_folds(const Classes& classes, Index folds, int repeats, int seed) {
  Random random(seed);
  std::vector<Split> splits;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    std::ranges::move(stratified_folds(classes, all_indices(std::ssize(classes.of)), folds, random),
                      std::back_inserter(splits));
  }
  if (splits.empty()) {
    fail("every class has one sample or group, so none can be held out; give test data with "
         "--test, or learn a number with --method regress");
  }
  return splits;
}

void keep_rows(Dataset& data, const Indices& rows) {
  Labels names;
  std::ranges::transform(rows, std::back_inserter(names), [&](Index row) {
    return std::ssize(data.names) == data.samples.rows ? data.names[row] : concat("row ", row + 1);
  });
  data.samples = exported(take_rows(mapped(data.samples), rows));
  data.labels = data.labels.empty() ? Labels() : take(data.labels, rows);
  data.groups = data.groups.empty() ? Labels() : take(data.groups, rows);
  data.places = data.places.empty() ? data.places : take(data.places, rows);
  data.sizes = data.sizes.empty() ? data.sizes : take(data.sizes, rows);
  data.starts = data.starts.empty() ? data.starts : take(data.starts, rows);
  data.names = std::move(names);
  data.split.reset();
}

Index drop_unlabelled(Dataset& data) {
  Indices rows = all_indices(std::ssize(data.labels));
  const auto dropped = std::erase_if(rows, [&](Index i) { return data.labels[i].empty(); });
  if (dropped > 0) {
    keep_rows(data, rows);
  }
  return static_cast<Index>(dropped);
}

void append_test_set(Dataset& data, const Dataset& test) {
  if (test.samples.cols != data.samples.cols) {
    fail("the test data has ", test.samples.cols, " features, but the training data has ",
         data.samples.cols);
  }
  const Indices rows = all_indices(data.samples.rows + test.samples.rows);
  const auto boundary = rows.begin() + data.samples.rows;
  data.split = Split{{rows.begin(), boundary}, {boundary, rows.end()}};
  data.samples.rows += test.samples.rows;
  data.samples.values.insert(data.samples.values.end(), test.samples.values.begin(),
                             test.samples.values.end());
  data.labels.insert(data.labels.end(), test.labels.begin(), test.labels.end());
  data.names.clear();
  data.sizes.clear();
}

void append_pool(Dataset& data, const Dataset& pool, bool with_labels) {
  data.labels.resize(data.samples.rows);
  Labels names;
  for (const Dataset* part : {&std::as_const(data), &pool}) {
    for (Index i = 0; i < part->samples.rows; ++i) {
      names.push_back(sample_name(*part, i));
    }
  }
  for (Index i = 0; i < pool.samples.rows; ++i) {
    data.labels.push_back(with_labels ? pool.labels[i] : "");
    if (!data.groups.empty()) {
      data.groups.push_back(concat("\n", i)); // as no cell or path is called
    }
  }
  data.names = std::move(names);
  data.sizes.resize(pool.sizes.empty() ? 0 : data.samples.rows);
  std::ranges::copy(pool.sizes, std::back_inserter(data.sizes));
  data.has_private_names |= pool.has_private_names;
  data.samples.rows += pool.samples.rows;
  std::ranges::copy(pool.samples.values, std::back_inserter(data.samples.values));
}

} // namespace vicinal
