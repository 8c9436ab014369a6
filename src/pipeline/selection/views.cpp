#include "pipeline/selection/views.hpp"

#include "base/parallel.hpp"
#include "pipeline/batches.hpp"

namespace vicinal {
namespace {

/// Each view's rows. Flat samples' stay empty.
std::vector<Mat> describe_all(const FittedKind& kind, const std::vector<View>& views,
                              const MatRef& samples, Step skipped) {
  std::vector<Mat> rows(views.size());
  if (kind.corrections(Step::nothing).empty() &&
      std::ranges::none_of(views, [](const View& view) { return view.describe != nullptr; })) {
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
                               const Examples& given, const CommonOptions& options,
                               bool in_closed_form)
    : given(given) {
  const Step skipped = chosen<Step>(options.skip);
  std::vector<Mat> rows = describe_all(kind, views, given.samples, skipped);
  const MatRef values = given.samples.leftCols(views.front().features);
  if (rows.front().size() > 0 && rows.front() == values) { // one copy is enough
    rows.front() = Mat();
  }
  const MatRef cleaned = rows.front().size() > 0 ? MatRef(rows.front()) : values;

  // Many samples show by themselves how they vary. One a class gives a metric that needs labels
  // nothing else to learn.
  constexpr Index most_samples = 1500;
  constexpr Index enough_copies = 300;
  const Index count = given.samples.rows();
  const bool wanted = count <= most_samples && given.classes.count > 0 && skipped != Step::copies &&
                      (in_closed_form || given.classes.largest() > 1) &&
                      std::ranges::any_of(views, &View::augmented);
  Random random(*options.seed);
  Indices originals = all_indices(wanted ? count : 0);
  if (wanted && in_closed_form) {
    const Indices order = random.shuffled(originals);
    originals.resize(enough_copies);
    std::ranges::generate(originals, [&, k = Index{0}]() mutable { return order[k++ % count]; });
  }
  const Mat copies = hstack(kind.augment(take_rows(cleaned, originals), random),
                            take_rows(given.samples.rightCols(kind.embedding()), originals));
  std::vector<Mat> copied = describe_all(kind, views, copies, skipped);
  for (std::size_t v = 0; const View& view : views) {
    const Mat& own = rows_[view.name] = std::move(rows[v]);
    Examples examples{own.size() > 0 ? MatRef(own) : values, given.classes, !view.describe,
                      Mat(0, view.features)};
    if (view.augmented && wanted) {
      examples.augmented = std::move(copied[v]);
      examples.augmented_rows = in_closed_form ? originals : Indices();
    }
    examples_.emplace(view.name, std::move(examples));
    ++v;
  }
}

} // namespace vicinal
