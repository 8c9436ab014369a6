// The list of formats for spectra, and what is asked of them all.
#include "io/formats/spectrum.hpp"

#include "base/fail.hpp"
#include "io/formats/instruments/formats.hpp"

#include <map>

namespace vicinal {
namespace {

const SpectrumFormat jcamp_format{
    [](std::string_view start, const fs::path&) { return is_jcamp(start); },
    [](const fs::path& path, const std::string&) {
      std::vector<Trace> traces = read_jcamp(path);
      const bool has_background = !std::ranges::all_of(traces, &Trace::is_background) &&
                                  std::erase_if(traces, std::mem_fn(&Trace::is_background)) > 0;
      std::vector<Spectra> all;
      std::ranges::transform(traces, std::back_inserter(all), Spectra::of);
      if (has_background) {
        all.front().choice = "the block that is no dark or reference";
        all.front().skipped.emplace_back("block", "the dark and the reference");
      }
      return all;
    }};

constexpr std::array spectrum_formats{&jcamp_format, &envi_format,         &opus_format,
                                      &omnic_format, &perkin_elmer_format, &wdf_format,
                                      &spc_format};

constexpr Index telling_bytes = 4096;
/// Detectors overlap by fewer points than one in so many.
constexpr std::size_t points_per_stray = 5;

const SpectrumFormat* format_of(std::string_view start, const fs::path& path) {
  for (const SpectrumFormat* format : spectrum_formats) {
    if (format->is_mine(start, path)) {
      return format;
    }
  }
  return nullptr;
}

/// What to tell the user of a file of spectra that is not read. Else empty.
std::string refusal_of(std::string_view start, const fs::path& path) {
  const std::string text = lower_case(std::string(start));
  for (const char* mark : {"\nnum peaks:", "\npk$num_peak:", "begin ions\n", "begin ions\r"}) {
    if (text.find(mark) != std::string::npos) {
      return list_of_peaks;
    }
  }
  static const std::map<std::string, std::string> makers{{".spc", "Galactic SPC"},
                                                         {".wdf", "Renishaw WiRE"},
                                                         {".spa", "Thermo OMNIC"},
                                                         {".spg", "Thermo OMNIC"},
                                                         {".srs", "Thermo OMNIC series"},
                                                         {".sp", "PerkinElmer"},
                                                         {".l6s", "Horiba LabSpec"},
                                                         {".ngs", "Horiba LabSpec"},
                                                         {".spe", "Princeton Instruments"},
                                                         {".jws", "JASCO"},
                                                         {".wip", "WITec"},
                                                         {".asd", "ASD"},
                                                         {".opus", "Bruker OPUS"}};
  const auto maker = makers.find(extension_of(path));
  if (maker == makers.end() || start.find('\0') == std::string_view::npos) {
    return "";
  }
  const bool is_shimadzu = maker->first == ".spc" && start.starts_with("\xD0\xCF\x11\xE0");
  return concat("this is a binary ", is_shimadzu ? "Shimadzu" : maker->second, " file (",
                maker->first, ") that is damaged, or of a kind that is not read", export_advice);
}

/// Where an instrument's ranges overlap, the points that turn back are left out.
void keep_in_order(Spectra& spectra) {
  const Axis& axis = spectra.axis;
  if (axis.size() < 2 || spectra.count < 1) {
    fail("the file holds no spectrum");
  }
  if (!std::ranges::all_of(axis, [](double at) { return std::isfinite(static_cast<float>(at)); })) {
    cut_short();
  }
  const Indices kept = points_in_order(axis);
  const std::size_t strays = axis.size() - kept.size();
  if (points_per_stray * strays > axis.size()) {
    fail("the axis is not in order, so the file is damaged, or holds no spectrum");
  }
  if (strays > 0) {
    spectra.skipped.emplace_back("overlap", concat(strays, " points where the axis turns back"));
    spectra.axis = take(axis, kept);
    spectra.values = [kept, all = spectra.values](Index k) { return take(all(k), kept); };
  }
}

} // namespace

void Trace::tidy() {
  Trace kept = *this;
  kept.axis.clear();
  kept.values.clear();
  double joined = 1;
  for (std::size_t j = 0; j < axis.size(); ++j) {
    if (std::isnan(axis[j]) || std::isnan(values[j])) {
      continue;
    }
    if (!std::isfinite(axis[j]) || !std::isfinite(static_cast<float>(values[j]))) {
      fail("point ", j + 1, " is infinite or too large; mend or delete it");
    }
    if (!kept.axis.empty() && axis[j] == kept.axis.back()) {
      kept.values.back() += (values[j] - kept.values.back()) / ++joined;
      continue;
    }
    kept.axis.push_back(axis[j]);
    kept.values.push_back(values[j]);
    joined = 1;
  }
  if (kept.axis.size() < 2) {
    fail("there is no spectrum here: it needs lines of a place and a value");
  }
  if (const Axis& places = kept.axis;
      points_per_stray * (places.size() - points_in_order(places).size()) > places.size()) {
    const auto turn = std::ranges::adjacent_find(
        places, [&](double a, double b) { return (b > a) != (places[1] > places[0]); });
    fail("the axis turns back at point ", turn - places.begin() + 2, ", from ", turn[0], " to ",
         turn[1], "; sort the points, and keep one spectrum in each file");
  }
  *this = std::move(kept);
}

Spectra Spectra::of(Trace trace) {
  return {std::move(trace.axis), 1, [values = std::move(trace.values)](Index) { return values; },
          trace.axis_heading, trace.value_heading};
}

bool has_spectrum_format(const fs::path& path) {
  const std::string start = ByteSource(path).read(telling_bytes);
  return format_of(start, path) != nullptr || !refusal_of(start, path).empty();
}

std::vector<Spectra> read_spectra(const fs::path& path, const std::string& variable, char decimal) {
  const std::string start = ByteSource(path).read(telling_bytes);
  const SpectrumFormat* format = format_of(start, path);
  if (const std::string refusal = refusal_of(start, path); format == nullptr && !refusal.empty()) {
    fail(refusal);
  }
  std::vector<Spectra> all =
      format != nullptr ? format->read(path, variable) : read_columns(path, variable, decimal);
  if (all.empty()) {
    fail("the file holds no spectrum");
  }
  std::ranges::for_each(all, keep_in_order);
  return all;
}

} // namespace vicinal
