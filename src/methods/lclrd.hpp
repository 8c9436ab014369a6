#pragma once

#include "pipeline/method.hpp"
#include "vicinal/lclrd.hpp"

namespace vicinal {

enum class RepairScope { queries, all, none };
constexpr auto words_of(RepairScope /*choice*/) { return std::array{"queries", "all", "none"}; }

enum class MetricSpace { lda, slsda, mixed, euclidean };
constexpr auto words_of(MetricSpace /*choice*/) {
  return std::array{"lda", "slsda", "mixed", "euclidean"};
}

enum class Coder { shortlist, all, printed };
constexpr auto words_of(Coder /*choice*/) { return std::array{"shortlist", "all", "printed"}; }

State learn_lclrd(const LclrdOptions& options, Training& training);
State enroll_lclrd(LclrdOptions& options, const State& earlier, Training& training,
                   const Indices& renumbering);
std::unique_ptr<Predictor> lclrd_predictor(const LclrdOptions& options, const DataStats& stats,
                                           const State& state);

} // namespace vicinal
