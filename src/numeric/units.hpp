#pragma once

#include "numeric/axis.hpp"
#include "vicinal/dataset.hpp"

namespace vicinal {

inline constexpr const char* kubelka_munk = "Kubelka-Munk";

/// Those that a heading such as "%T" or "Wavelength (nm)" names.
Units units_in(const std::string& text);

/// Throws if the one cannot be had from the other.
Axis converted_axis(Axis axis, const std::string& from, const std::string& to);

/// Of a spectrum in that unit. Without one, of a spectrum that plainly has peaks or dips.
std::optional<double> background_of(const Row& values, const std::string& unit = {});
/// The one that most of these spectra have.
std::optional<double> usual_background(const MatRef& spectra, const std::string& unit = {});

/// Between reflectances R from 0 to 1, and (1 - R)² / 2R.
Row from_kubelka_munk(const Row& values);
Row to_kubelka_munk(const Row& reflectances);

/// By Beer and Lambert's law, from one background to another. That of absorbance is 0.
Mat converted_values(Mat values, double from, double to);

} // namespace vicinal
