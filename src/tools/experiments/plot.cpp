#include "tools/experiments/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fmt/format.h>
#include <regex>

namespace vicinal {
namespace {

/// From data to pixels, with both ends on round numbers.
struct Ruler {
  Ruler(const Plot& plot, std::size_t coordinate, double from, double to) : from(from), to(to) {
    for (const Series& series : plot.series) {
      for (const auto& [x, y, error] : series.points) {
        low = std::min(low, coordinate == 0 ? x : y - error);
        high = std::max(high, coordinate == 0 ? x : y + error);
      }
    }
    const double span = std::max(high - low, 1.0);
    step = std::pow(10, std::floor(std::log10(span / 2)));
    step *= coordinate == 0 && !plot.categories.empty() ? 1 / step
            : span > 14 * step                          ? 5
            : span > 7 * step                           ? 2
                                                        : 1;
    low = step * std::floor(low / step);
    high = step * std::ceil(high / step);
  }

  [[nodiscard]] double pixel(double value) const {
    return std::lerp(from, to, high > low ? (value - low) / (high - low) : 0.5);
  }
  [[nodiscard]] long ticks() const { return std::lround((high - low) / step) + 1; }
  [[nodiscard]] double tick(long i) const { return low + step * static_cast<double>(i); }

  double from;
  double to;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  double step;
};

std::string svg_text(double x, double y, const char* anchor, const std::string& text) {
  std::string safe = text;
  for (const auto& [mark, entity] : {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}}) {
    safe = std::regex_replace(safe, std::regex(mark), entity);
  }
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     safe);
}

} // namespace

std::string as_svg(const Plot& plot) {
  constexpr std::array colours{"#d55e00", "#0072b2", "#009e73", "#cc79a7",
                               "#e69f00", "#56b4e9", "#333333"};
  const Ruler x(plot, 0, 60, 520);
  const Ruler y(plot, 1, 350, 50);
  std::size_t longest = 20;
  for (const Series& series : plot.series) {
    longest = std::max(longest, series.name.size());
  }
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}" font-family="sans-serif" font-size="13">)"
      R"(<rect width="100%" height="100%" fill="white"/>)",
      580 + 7 * longest, std::max<std::size_t>(400, 60 + 20 * plot.series.size()));
  svg += svg_text(360, 20, "middle", plot.title) + svg_text(290, 390, "middle", plot.x_label) +
         svg_text(20, 38, "start", plot.y_label);
  for (long i = 0; i < y.ticks(); ++i) {
    svg += fmt::format(R"(<path d="M60 {:.1f}H520" stroke="#ddd"/>)", y.pixel(y.tick(i))) +
           svg_text(52, y.pixel(y.tick(i)) + 4, "end", fmt::format("{:g}", y.tick(i)));
  }
  for (long i = 0; i < x.ticks(); ++i) {
    const auto category = static_cast<std::size_t>(std::max(x.tick(i), 0.0));
    svg += svg_text(x.pixel(x.tick(i)), 370, "middle",
                    category < plot.categories.size() ? plot.categories[category]
                                                      : fmt::format("{:g}", x.tick(i)));
  }
  for (std::size_t s = 0; s < plot.series.size(); ++s) {
    const char* colour = colours[s % colours.size()];
    const double legend = 56 + 20 * static_cast<double>(s);
    std::string path = fmt::format("M540 {}h26", legend);
    for (const char* pen = "M"; const auto& [u, v, error] : plot.series[s].points) {
      if (error > 0) {
        svg += fmt::format(
            R"(<path class="error" d="M{:.1f} {:.1f}h8h-4V{:.1f}h-4h8" fill="none" stroke="{}"/>)",
            x.pixel(u) - 4, y.pixel(v - error), y.pixel(v + error), colour);
      }
      svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3" fill="{}"/>)", x.pixel(u),
                         y.pixel(v), colour);
      path += fmt::format("{}{:.1f} {:.1f}", pen, x.pixel(u), y.pixel(v));
      pen = plot.series[s].joined ? "L" : "M";
    }
    svg += fmt::format(
        R"(<path d="{}" fill="none" stroke="{}" stroke-width="2" stroke-dasharray="{}"/>)", path,
        colour, s < colours.size() ? "none" : "5 4");
    svg += svg_text(574, legend + 4, "start", plot.series[s].name) + "\n";
  }
  return svg + "</svg>\n";
}

} // namespace vicinal
