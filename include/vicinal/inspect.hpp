#pragma once

#include "vicinal/option.hpp"

namespace vicinal {

/// Learns from good samples alone, and answers "good" or "faulty". See `Model::inspect`.
struct InspectOptions : CommonOptions {
  static constexpr const char* method = "inspect";

  Option<float> false_alarms{"false_alarms", automatic, between(1e-4, 0.5),
                             "share of good samples that may be called faulty; auto is 0.05, or "
                             "the least that they can promise"};

  Fields fields() { return join(CommonOptions::fields(), {&false_alarms}); }
};

} // namespace vicinal
