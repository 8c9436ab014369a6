#pragma once

#include "tasks/task.hpp"

namespace vicinal {

/// Which of the given columns, points or pixels the answers rest on: the squared gradient of the
/// scores, times each value's variance. There is a row for each target, or one for all classes, and
/// each row adds up to 1.
Mat importances(const Task& task);

} // namespace vicinal
