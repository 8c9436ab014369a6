#pragma once

#include "tools/evaluation/corrupt.hpp"

namespace vicinal {

struct NamedFault {
  std::string name;
  Corruption::Fault apply;
  /// The largest amount that it takes.
  float most = 1;
};

const std::vector<NamedFault>& all_faults();

} // namespace vicinal
