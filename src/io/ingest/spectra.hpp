#pragma once

#include "io/formats/spectrum.hpp"
#include "io/ingest/onto_axis.hpp"
#include "io/ingest/readers.hpp"

namespace vicinal {

/// By the column that the options name, or else by the model's if the file offers a choice.
std::vector<Spectra> spectra_in(const fs::path& path, const ReadOptions& options);
/// One of the file's spectra, by its `number` from 0.
Trace trace_in(const fs::path& path, Index number, const ReadOptions& options);
void collect_spectra(Collector& collector, const SampleFiles& files);

/// Draws straight lines through what the instrument did not measure. False if that is all.
bool bridge_gaps(std::span<double> values, Collector& collector);

/// A spectrum on its own axis and in the model's values, with the points replaced that a repair on
/// the model's axis changed; and what that took off.
std::pair<Trace, Trace> repaired_trace(Trace given, const ReadOptions& options, const Row& repair,
                                       const Row& errors);

} // namespace vicinal
