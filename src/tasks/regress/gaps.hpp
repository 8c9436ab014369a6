#pragma once

#include "tasks/regress/fusion.hpp"

namespace vicinal {

/// Answers samples that may have NaNs, as a signal has where it falls short of the axis. They are
/// filled from the other values, as those go together in the `kept` samples. The variances grow by
/// what the same gaps would cost those.
Found answer_with_gaps(const Fusion& fusion, const Examples& kept, Mat samples);

} // namespace vicinal
