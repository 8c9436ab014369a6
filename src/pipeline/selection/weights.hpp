#pragma once

#include "pipeline/ensemble.hpp"

// What left-out samples make of a classifier's members.
namespace vicinal {

/// A candidate for each view with a kernel, with its left-out answers to all the `samples`. There
/// are none for very many classes, and few if no sample can be tested.
std::vector<Candidate> fit_class_ridges(std::vector<View> views, const Hypothesis& samples,
                                        const Classes& classes, int seed);

/// Makes members of the candidates that are worth their time, with weights by their losses on the
/// `truth`. That is empty if their samples were left out with their whole classes. Returns the
/// answers to those samples, in which none has set its own weights.
Inference weigh_members(Ensemble& ensemble, std::vector<Candidate> candidates,
                        const Indices& truth);

} // namespace vicinal
