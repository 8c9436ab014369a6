#pragma once

#include "numeric/axis.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

inline constexpr const char* kubelka_munk = "Kubelka-Munk";

/// Whether its values run from 0 to a full scale of 1 or 100.
inline bool is_share_of_light(const std::string& unit) {
  return unit == "transmittance" || unit == "reflectance";
}
/// Whether it compares a sample with a background. What a detector saw alone converts to nothing.
inline bool is_ratio(const std::string& unit) {
  return unit != "single beam" && unit != "interferogram";
}

/// The units that a heading such as "%T" or "Wavelength (nm)" names, with any scale that it states.
Units units_in(const std::string& text);

/// Throws if the one cannot be had from the other.
Axis converted_axis(Axis axis, const std::string& from, const std::string& to);

/// Nearly the greatest value of a spectrum.
float top_of(const Row& values);
/// The level where nothing absorbs, if the spectrum plainly has peaks or dips.
std::optional<double> background_of(const Row& values);
/// One for all these spectra: that of their unit, or else the one that most of them plainly have.
std::optional<double> usual_background(const MatRef& spectra, const std::string& unit = {});

/// Between reflectances R from 0 to 1, and (1 - R)² / 2R.
Row from_kubelka_munk(const Row& values);
Row to_kubelka_munk(const Row& reflectances);

/// By Beer and Lambert's law, from one background to another. That of absorbance is 0.
Mat converted_values(Mat values, double from, double to);

} // namespace vicinal
