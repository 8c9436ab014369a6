#include "pipeline/selection/views.hpp"

#include "base/parallel.hpp"
#include "pipeline/batches.hpp"

namespace vicinal {
namespace {

/// Each view's rows. Flat samples' stay empty.
std::vector<Mat> describe_all(const FittedKind& kind, const std::vector<View>& views,
                              const MatRef& samples, Step skipped) {
  std::vector<Mat> rows(views.size());
  if (kind.views().size() == 1) {
    return rows;
  }
  for (std::size_t v = 0; v < views.size(); ++v) {
    rows[v].resize(samples.rows(), views[v].features);
  }
  const QuietScope quiet;
  for_batches(samples, all_indices(samples.rows()), [&](Index start, const Mat& batch) {
    const Hypothesis first = kind.first_hypothesis(batch, skipped);
    for (std::size_t v = 0; v < views.size(); ++v) {
      rows[v].middleRows(start, batch.rows()) = views[v].rows(first);
    }
  });

  return rows;
}

} // namespace

ViewedExamples::ViewedExamples(const FittedKind& kind, const std::vector<View>& views,
                               const Examples& given, const CommonOptions& options)
    : given(given) {
  const Step skipped = chosen<Step>(options.skip);
  std::vector<Mat> rows = describe_all(kind, views, given.samples, skipped);
  const MatRef values = given.samples.leftCols(views.front().features);
  if (rows.front().size() > 0 && rows.front() == values) { // one copy is enough
    rows.front() = Mat();
  }
  const MatRef mended = rows.front().size() > 0 ? MatRef(rows.front()) : values;

  // Many samples show by themselves how they vary, and one a class gives a metric nothing else to
  // learn.
  const bool wanted =
      given.samples.rows() <= 1500 && given.classes.count > 0 && given.classes.largest() > 1;
  Random random(*options.seed);
  Mat copies = wanted && views.size() > 1 && skipped != Step::copies ? kind.augment(mended, random)
                                                                     : Mat(0, values.cols());
  copies = hstack(copies, given.samples.topRightCorner(copies.rows(), kind.embedding()));
  std::vector<Mat> copied = describe_all(kind, views, copies, skipped);
  for (std::size_t v = 0; const View& view : views) {
    const Mat& own = rows_[view.name] = std::move(rows[v]);
    Examples examples{own.size() > 0 ? MatRef(own) : values, given.classes, !view.describe,
                      Mat(0, view.features)};
    if (view.augmented) {
      examples.augmented = copied[v];
    }
    augmented_[view.name] = std::move(copied[v]);
    examples_.emplace(view.name, std::move(examples));
    ++v;
  }
}

} // namespace vicinal
