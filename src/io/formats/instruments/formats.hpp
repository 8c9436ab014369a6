#pragma once

#include "io/formats/spectrum.hpp"

// The makers' own formats, each in one file.
namespace vicinal {

extern const SpectrumFormat envi_format;
extern const SpectrumFormat omnic_format;
extern const SpectrumFormat opus_format;
extern const SpectrumFormat perkin_elmer_format;
extern const SpectrumFormat spc_format;
extern const SpectrumFormat wdf_format;

/// Ends the refusal of a variant.
inline constexpr const char* export_advice =
    "; export it as two-column text or JCAMP-DX, from the instrument's software or with a "
    "converter such as Spectragryph, SpectroChemPy or RosettaSciIO";
inline constexpr const char* list_of_peaks =
    "this is a list of peaks, which is no curve; bin the peaks onto one axis, as matchms does, and "
    "save that as a table";

} // namespace vicinal
