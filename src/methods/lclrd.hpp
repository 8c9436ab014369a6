#pragma once

#include "model/method.hpp"
#include "vicinal/lclrd.hpp"

namespace vicinal {

State learn_lclrd(const LclrdOptions& options, Training& training);
State enroll_lclrd(const LclrdOptions& options, Training& training, const Indices& renumbering);
std::unique_ptr<Predictor> open_lclrd(const LclrdOptions& options, const Shape& shape,
                                      const State& state);

} // namespace vicinal
