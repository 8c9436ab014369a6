#pragma once

#include "vicinal/option.hpp"

namespace vicinal {

/// Learns from good samples alone, and answers "good" or "faulty". See `Model::inspect`.
struct InspectOptions : CommonOptions {
  static constexpr const char* method = "inspect";

  Option<float> false_alarms{"false_alarms", automatic, between(1e-4, 0.5),
                             "share of good samples that may be called faulty; auto is 0.05, or "
                             "the least that they can promise"};

  Option<std::string> good{"good",
                           automatic,
                           {},
                           "the label of the good samples, or several with commas, or all; auto "
                           "takes a word such as good or OK, or the 0 of a flag"};

  Fields fields() { return join(CommonOptions::fields(), {&false_alarms, &good}); }
};

} // namespace vicinal
