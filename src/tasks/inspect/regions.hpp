#pragma once

#include "numeric/plane.hpp"
#include "vicinal/model.hpp"

namespace vicinal {

/// Along which axes neighbouring places can belong to one fault.
struct Joins {
  bool across;
  bool down;
};

/// The regions where a map of errors stands out, the worst first, for a sample of that `size`. The
/// highest error is always in one, and any other that passes the `limit`.
std::vector<Fault> regions_in(const Plane& errors, float limit, Joins joins,
                              const ImageShape& size);

/// A fault that has no place, such as too little light.
Fault whole_sample(const ImageShape& size, float peak);

} // namespace vicinal
