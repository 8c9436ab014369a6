#include "tasks/checks.hpp"

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "numeric/power_spectra.hpp"
#include "vicinal/limits.hpp"

namespace vicinal {

void require_finite(MatrixView samples, bool may_fall_short) {
  const auto values = mapped(samples);
  for (Index i = 0; i < values.rows(); ++i) {
    if (is_finite(values.row(i))) {
      continue;
    }
    Index first = 0;
    Index end = values.cols();
    while (may_fall_short && first + 1 < end && std::isnan(values(i, first))) {
      ++first;
    }
    while (may_fall_short && first + 1 < end && std::isnan(values(i, end - 1))) {
      --end;
    }
    for (Index j = first; j < end; ++j) {
      if (!std::isfinite(values(i, j))) {
        fail("row ", i + 1, ", column ", j + 1, " is ",
             std::isnan(values(i, j)) ? "NaN" : "infinite",
             "; give it a value, or leave the row out");
      }
    }
  }
}

void require_some_values(MatrixView samples) {
  const auto is_gap = mapped(samples).array().isNaN();
  if (Index row = 0; is_gap.rowwise().all().maxCoeff(&row)) {
    fail("row ", row + 1, " has no values at all; leave it out");
  }
  require_finite(viewed(Mat(is_gap.select(0, mapped(samples)))), false);
}

void check_sizes(const TrainingSet& data) {
  const auto [values, rows, cols] = data.samples;
  if (rows <= 0 || cols <= 0 || values == nullptr) {
    fail("there is nothing to train on: ", rows, " samples of ", cols, " features");
  }
  if (rows > limits::samples || cols > data.schema.most_features()) {
    fail("the data has ", rows, " samples of ", cols, " features; the limits are ", limits::samples,
         " and ", data.schema.most_features());
  }
  for (const auto& [texts, what] : {std::pair(&data.labels, "labels"), {&data.groups, "groups"}}) {
    if (!texts->empty() && std::ssize(*texts) != rows) {
      fail("there are ", rows, " samples but ", texts->size(), " ", what);
    }
  }
  constexpr double bytes_per_value = 16; // a fit holds about four copies
  require_memory(bytes_per_value * static_cast<double>(rows * cols), "the fit", memory_advice());
}

void refuse_fill_values(const Task& task, const MatRef& samples) {
  constexpr float most_times_usual = 1e12F; // no instrument's range comes near it
  const auto sizes_of = [](const MatRef& rows) {
    return Mat(rows.array().isNaN().select(0, rows.cwiseAbs()).rowwise().maxCoeff());
  };
  const Mat sizes = sizes_of(samples);
  const State& kept = task.support.state;
  const float usual = quantile(kept.has("samples") ? sizes_of(kept.get("samples")) : sizes, 0.5F);
  Index row = 0;
  if (Index column = 0; usual > 0 && sizes.col(0).maxCoeff(&row) / most_times_usual > usual) {
    samples.row(row).cwiseAbs().maxCoeff<Eigen::PropagateNumbers>(&column);
    fail("row ", row + 1, ", column ", column + 1, " is ", samples(row, column),
         ", where other samples reach about ", usual,
         "; if that marks a missing value, fill it in or leave the row out");
  }
}

void check_width(const Task& task, MatrixView samples) {
  // A recording may have any length.
  if (task.schema.frame > 0 ? samples.cols < PowerSpectra::fewest_points * task.schema.channels ||
                                  samples.cols % task.schema.channels != 0
                            : samples.cols != task.given_features()) {
    fail("the samples have ", samples.cols, " features, but the model was trained on ",
         task.given_features());
  }
  if (task.schema.frame > 0 && samples.cols != task.given_features()) {
    require_length(task, samples.cols / task.schema.channels);
  }
  if (samples.rows <= 0) {
    fail("there are no samples");
  }
}

void require_length(const Task& task, Index points) {
  if (const Index shortest = task.schema.shortest;
      task.info.finds_faults && 4 * points < 3 * shortest) {
    fail("the recording has ", points, " points, and the good ones had ", shortest,
         " or more, so it would seem faulty by its noise; record for longer, or train with a "
         "smaller value of ",
         Hint{"window"});
  }
}

Message memory_advice() {
  return Message("use fewer samples or features (", Hint{"resize"}, " for pictures)");
}

} // namespace vicinal
