#pragma once

#include "io/formats/spectrum.hpp"
#include "io/ingest/onto_axis.hpp"
#include "io/ingest/readers.hpp"

namespace vicinal {

/// Whether a file among others is a spectrum, though perhaps one that must be refused.
bool may_be_spectrum(const fs::path& path);
/// Whether a file on its own is one. It could also be a table of two columns.
bool is_lone_spectrum(const fs::path& path, const ReadOptions& options);

/// By the column that the options name, or else by the model's if the file offers a choice.
std::vector<Spectra> spectra_in(const fs::path& path, const ReadOptions& options);
/// That one of the file's spectra, from 0.
Trace trace_in(const fs::path& path, Index number, const ReadOptions& options);
void collect_spectra(Collector& collector, const SampleFiles& files);

/// Of a column name such as 1801.26, 850 nm, WL850, or R's X850.
std::optional<double> place_in(const std::string& name);
/// The axis that these column names are, or else none.
Axis axis_in(const Labels& names);

/// A spectrum on its own axis and in the model's values, with the points replaced that a repair on
/// the model's axis changed; and what that took off.
std::pair<Trace, Trace> repaired_trace(Trace given, const ReadOptions& options, const Row& repair,
                                       const Row& errors);

} // namespace vicinal
