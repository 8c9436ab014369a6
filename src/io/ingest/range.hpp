#pragma once

#include "numeric/axis.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

/// The points that lie in parts such as "900:1800,2800:3100". An empty `range` takes all.
Indices points_in_range(const Axis& axis, const std::string& range);

/// Cuts spectra down to those parts, and has their schema say so.
Matrix within_range(MatrixView spectra, Schema& schema, const std::string& range);

} // namespace vicinal
