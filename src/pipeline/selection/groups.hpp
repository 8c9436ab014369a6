#pragma once

#include "numeric/classes.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

/// Among more samples, close pairs come by chance.
constexpr Index most_searched = 5000;

/// Numbers the labels in order of first appearance, after the `names` already known, so that no
/// result depends on what the classes are called.
Classes number_classes(const Labels& labels, Labels& names);

/// Numbers the groups: equal names get equal numbers.
Indices number_groups(const Labels& names);

/// For each sample, 48 bits that tell it from any other.
std::vector<std::uint64_t> fingerprints(const MatRef& samples);

/// The rows that are no exact copy of an earlier classmate.
Indices without_copies(const MatRef& samples, const Classes& classes);

/// Joins the groups of each pair of rows. Returns how many groups fewer that makes.
Index join_groups(const std::vector<std::pair<Index, Index>>& pairs, Classes& classes);

/// Joins the groups of samples that are duplicates, or nearly so. Returns how many groups fewer
/// that makes. The last columns may be `indicators` of categories, and to share those makes no rows
/// near.
Index join_duplicates(const MatRef& samples, Classes& classes, Index indicators = 0);

/// Joins the groups of samples whose `rows` form many small cliques, each within a class. Returns
/// how many groups fewer that makes.
Index join_specimens(const Mat& rows, Classes& classes);

/// If each of the rows is much like the classmate before it, as in a log, makes groups of their
/// stretches, since a row's neighbours would vouch for it. Returns how many it made. Several
/// columns must have the `least_correlation` from one row to the next, apart from any `trends`,
/// which are laid out as the samples are.
Index group_stretches(const MatRef& samples, const Indices& rows, float least_correlation,
                      Classes& classes, const Mat& trends = {});

} // namespace vicinal
