#pragma once

#include "tasks/task.hpp"

// Each check throws an error that says what is wrong with the samples, and where.
namespace vicinal {

void check_sizes(const TrainingSet& data);
/// For a task that is fitted already.
void check_width(const Task& task, MatrixView samples);
/// Throws if an inspector of recordings is given one of so few points that its spectrum is noisier
/// than any good one's.
void require_length(const Task& task, Index points);

/// Signals that `may_fall_short` of their axis may have NaNs at their ends.
void require_finite(MatrixView samples, bool may_fall_short);
/// Any value may be NaN, but not a whole row.
void require_some_values(MatrixView samples);
/// A file's mark for "no value", such as NetCDF's 9.97e36, would swamp every sum that it enters.
void refuse_fill_values(const Task& task, const MatRef& samples);

Message memory_advice();

} // namespace vicinal
