#pragma once

#include "pipeline/selection/cross_fit.hpp"

// An easy query lies near one atom, and far from those of other classes. Its label needs no code,
// no correction and no vote. A shortcut is a limit for each measure of a `Glance`.
namespace vicinal {

/// The widest limits within which a glance names held-out samples as well as their `scores` do.
Row learn_shortcut(const CrossFit& held_out, const Mat& scores);
/// For a model of which nothing could be held out.
Row untested_shortcut();

/// For each sample its class, or `no_class` if it is past one of the limits or there are none.
Indices settled_classes(const Pipeline& pipeline, const Viewed& first, const Row& shortcut);

} // namespace vicinal
