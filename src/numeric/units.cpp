#include "numeric/units.hpp"

#include "base/fail.hpp"
#include "numeric/curves.hpp"

#include <map>
#include <regex>

namespace vicinal {
namespace {

using Spellings = std::vector<std::pair<const char*, std::regex>>;

std::regex spelled(const char* pattern) { return std::regex(pattern, std::regex::icase); }

std::string first_named(const Spellings& spellings, const std::string& text) {
  constexpr std::size_t longest = 200; // std::regex is slow on long text, and recurses on it
  const auto found = std::ranges::find_if(spellings, [&](const auto& unit) {
    return std::regex_search(text.substr(0, longest), unit.second);
  });
  return found == spellings.end() ? "" : found->first;
}

/// Per cent, or a share.
double full_scale_of(float top) { return top > 2 ? 100 : 1; }

/// From -1 where all narrow features point down, to 1 where all point up.
float polarity(const Row& values) {
  constexpr float widths_per_length = 40; // what is wider counts as baseline
  constexpr float epsilon = 1e-30F;
  const auto size = static_cast<float>(values.size());
  const Mat detail = smoothed(values, values.size(), 1) -
                     smoothed(values, values.size(), 2 + size / widths_per_length);
  const Eigen::ArrayXf cubes = detail.row(0).stableNormalized().array().cube();
  return cubes.sum() / std::max(cubes.abs().sum(), epsilon);
}

} // namespace

Units units_in(const std::string& text) {
  if (text.find_first_not_of(' ') == std::string::npos) {
    return {};
  }
  static const Spellings values{
      {"interferogram", spelled("interferogram")},
      {"single beam", spelled(R"(single.?(beam|channel)|^\W*background\W*$)")},
      {"absorbance",
       spelled(
           R"(absorb|\babs\b|optical.?density|log\w*\W*1 ?/ ?([rt]\b|refl|transm)|- ?log\w*\W*([rt]\b|refl|transm))")},
      {kubelka_munk, spelled(R"(kubelka|\bk-?m\b|\bf\(r\))")},
      {"transmittance", spelled(R"(transmi|% ?t\b|\bt\W*%)")},
      {"reflectance", spelled(R"(reflect|% ?r\b|\br\W*%)")}};
  static const Spellings axes{{"nm", spelled(R"((\b|[\d_])nm\b|nanomet)")},
                              {"um", spelled(R"((\b|[\d_])um\b|(µ|μ)m|micromet|micron)")},
                              {"Raman shift", spelled(R"(raman|shift.*cm)")},
                              {"cm-1", spelled(R"(cm\W*(-|⁻|−)\W*(1|¹)|1 ?/ ?cm|wave.?number)")},
                              {"ppm", spelled(R"(\bppm\b)")},
                              {"m/z", spelled(R"(\bm/z\b)")},
                              {"eV", spelled(R"(\bev\b)")},
                              {"2 theta", spelled("2.?theta")},
                              {"pixels", spelled(R"(^\W*pixels?\W*(no|number|index)?\W*$)")}};
  static const Spellings scales{{"per cent", spelled("%|per.?cent")},
                                {"share", spelled(R"(fraction|\b0 ?(-|to) ?1\b)")}};
  Units units{first_named(values, text), first_named(axes, text)};
  if (const std::string scale = is_share_of_light(units.values) ? first_named(scales, text) : "";
      !scale.empty()) {
    units.background = scale == "share" ? 1 : 100;
  }
  return units;
}

Axis converted_axis(Axis axis, const std::string& from, const std::string& to) {
  const auto in_wavenumbers = [](const std::string& unit) {
    return unit == "cm-1" || unit == "Raman shift";
  };
  if (from == to || (in_wavenumbers(from) && in_wavenumbers(to))) {
    return axis;
  }
  const std::map<std::string, double> in_a_centimetre{{"cm-1", 1}, {"um", 1e4}, {"nm", 1e7}};
  if (!in_a_centimetre.contains(from) || !in_a_centimetre.contains(to)) {
    fail("an axis in ", from, " cannot be converted to ", to,
         from == "Raman shift" || to == "Raman shift" ? " without the laser's wavelength" : "",
         "; export every spectrum in ", to == "pixels" ? from : to);
  }
  for (double& place : axis) {
    if (!(place > 0)) {
      fail("an axis in ", from, " cannot reach ", place, "; is it in other units?");
    }
    const double centimetres = from == "cm-1" ? 1 / place : place / in_a_centimetre.at(from);
    place = to == "cm-1" ? 1 / centimetres : centimetres * in_a_centimetre.at(to);
  }
  return axis;
}

float top_of(const Row& values) {
  constexpr float high = 0.98F; // a quantile, which sees past a spike
  return quantile(interpolated(values), high);
}

std::optional<double> background_of(const Row& values) {
  constexpr float low = 0.02F; // a quantile, which sees past a spike
  const Row whole = interpolated(values);
  const float top = top_of(whole);
  const double full_scale = full_scale_of(top);
  // Peaks rise from a median in the lower part of the range, and dips hang from one in the upper.
  // Between the limits, the spectrum is not judged.
  constexpr float low_level = 0.4F;
  constexpr float high_level = 0.6F;
  constexpr float clear_polarity = 0.3F;
  // Light that passes lies between none and the full scale, give or take the calibration.
  constexpr double least_bottom = -0.02;
  constexpr double least_top = 0.3;
  constexpr double most_top = 1.2;
  const float bottom = quantile(whole, low);
  const float level = (quantile(whole, 0.5F) - bottom) / (top - bottom);
  if (level < low_level && polarity(whole) > clear_polarity) {
    return 0;
  }
  const bool in_range = bottom > least_bottom * full_scale && top > least_top * full_scale &&
                        top < most_top * full_scale;
  return in_range && level > high_level && polarity(whole) < -clear_polarity
             ? std::optional(full_scale)
             : std::nullopt;
}

std::optional<double> usual_background(const MatRef& spectra, const std::string& unit) {
  constexpr Index most_voters = 50;
  const Index count = std::min(spectra.rows(), most_voters);
  if (is_share_of_light(unit)) { // the brightest shows the scale, and a black one does not
    const Mat tops = spectra.array().isNaN().select(0, spectra).rowwise().maxCoeff();
    return full_scale_of(top_of(spectra.row(argmax(tops.transpose(), 0))));
  }
  if (!unit.empty()) {
    return is_ratio(unit) ? std::optional(0.0) : std::nullopt;
  }
  std::map<std::optional<double>, Index> votes;
  for (Index k = 0; k < count; ++k) {
    const auto background = background_of(spectra.row(k * spectra.rows() / count));
    if (3 * ++votes[background] > 2 * count) { // a majority of two thirds
      return background;
    }
  }
  return std::nullopt;
}

Row from_kubelka_munk(const Row& values) {
  const Eigen::ArrayXf ratio = values.cwiseMax(0.0F).transpose();
  return values.array().isNaN().select(values, Row(1 / (1 + ratio + (ratio * (ratio + 2)).sqrt())));
}

Row to_kubelka_munk(const Row& reflectances) {
  return (1 - reflectances.array()).square() / (2 * reflectances.array());
}

Mat converted_values(Mat values, double from, double to) {
  constexpr float darkest = 1e-4F; // what an instrument can tell from no light at all
  if (from > 0) {
    values = values.unaryExpr([&](float value) {
      return -std::log10(std::max(value / static_cast<float>(from), darkest));
    });
  }
  if (to > 0) {
    values = static_cast<float>(to) * Eigen::pow(10.0F, -values.array());
  }
  return values;
}

} // namespace vicinal
