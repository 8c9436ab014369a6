#pragma once

#include "io/ingest/collector.hpp"
#include "io/plan/join.hpp"

// Reads each kind of data into a collector, as its plan says.
namespace vicinal {

/// Throws unless the plan gives each column and each file of the data a role, and names no other.
void check(const Plan& plan, Sources& sources, const fs::path& path);
/// Reads the data as the plan says. This takes no options, so it cannot guess.
void execute(const Plan& plan, Sources& sources, const fs::path& path, Collector& collector);

/// Collects a tidy table's rows. A `sheet` has the labels, if no column has.
void collect_table(Collector& collector, const Grid& table, const TablePlan& plan,
                   const LabelSheet* sheet = nullptr);
void collect_arrays(Collector& collector, const Plan& plan, const Arrays& arrays,
                    const Arrays& second_file = {}, const LabelSheet* sheet = nullptr);
void collect_libsvm(Collector& collector, const fs::path& path);
/// As recordings, once their padding is gone.
void collect_series(Collector& collector, std::vector<TimeSeries> all);
/// From end to end.
std::vector<double> stretched_to(std::vector<double> values, Index length);
/// Whole, or in windows. Where they oscillate, their spectra stand for them, and none is stretched.
void collect_recordings(Collector& collector, const SampleFiles& files);
void collect_recordings(Collector& collector, const std::vector<TimeSeries>& all);

/// The split that index vectors or masks describe, if the arrays have any.
std::optional<Split> find_split(const Arrays& arrays, Index samples);

/// Thrown where training pictures turn out to need resizing, to that size.
struct MixedSizes : std::exception {
  MixedSizes(const ImageShape& size, Message reason) : size(size), reason(std::move(reason)) {}

  ImageShape size;
  Message reason;
};
void collect_pictures(Collector& collector, const SampleFiles& files);
/// Collects one vector from each NPY file, such as an embedding.
void collect_vectors(Collector& collector, const SampleFiles& files);
/// Pictures, spectra, recordings or vectors, as the first is.
void collect_files(Collector& collector, const SampleFiles& files);

} // namespace vicinal
