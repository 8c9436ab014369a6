#include "numeric/patterns.hpp"

#include <array>
#include <numbers>

namespace vicinal {
namespace {

/// A filter weighs 3 of its 9 taps by 2, and the others by -1.
constexpr Index pattern_taps = 9;
constexpr auto high_taps = [] {
  std::array<std::array<Index, 3>, Patterns::filters> all{};
  std::size_t count = 0;
  for (Index a = 0; a < pattern_taps; ++a) {
    for (Index b = a + 1; b < pattern_taps; ++b) {
      for (Index c = b + 1; c < pattern_taps; ++c) {
        all[count++] = {a, b, c};
      }
    }
  }
  return all;
}();

VICINAL_VECTORISED void add_response(const float* padded, const float* sums, Index dilation,
                                     Index filter, Index length, float* __restrict out) {
  const auto [a, b, c] = high_taps[filter];
  for (Index j = 0; j < length; ++j) {
    out[j] += 3 * (padded[j + a * dilation] + padded[j + b * dilation] + padded[j + c * dilation]) -
              sums[j];
  }
}

VICINAL_VECTORISED void shares_above(const float* response, Index length, const float* levels,
                                     Index count, float* __restrict out) {
  for (Index k = 0; k < count; ++k) {
    int above = 0;
    for (Index j = 0; j < length; ++j) {
      above += response[j] > levels[k] ? 1 : 0;
    }
    out[k] = static_cast<float>(above) / static_cast<float>(length);
  }
}

/// One signal at one dilation, with zeros past its ends.
class Dilated {
public:
  Dilated(const float* signal, Index channels, Index length, Index dilation)
      : dilation_(dilation), padded_(Mat::Zero(channels, length + (pattern_taps - 1) * dilation)),
        sums_(Mat::Zero(channels, length)) {
    padded_.middleCols(pattern_taps / 2 * dilation, length) = Mat::Map(signal, channels, length);
    for (Index tap = 0; tap < pattern_taps; ++tap) {
      sums_ += padded_.middleCols(tap * dilation, length);
    }
  }

  /// To the filter in that row of the sources.
  void respond(const Mat& sources, Index row, Row& response) const {
    response.setZero(sums_.cols());
    for (const float source : sources.row(row).tail(Patterns::most_mixed)) {
      if (const auto channel = static_cast<Index>(source); channel >= 0) {
        add_response(&padded_(channel, 0), &sums_(channel, 0), dilation_, row % Patterns::filters,
                     response.size(), response.data());
      }
    }
  }

private:
  Index dilation_;
  Mat padded_;
  Mat sums_;
};

} // namespace

Patterns Patterns::learn(const Mat& signals, Index channels, Random& random) {
  // A quarter of MiniRocket's features are as good with few samples.
  constexpr Index scales = 8;
  constexpr Index levels_per_filter = 32;
  const Index length = signals.cols() / channels;
  const double widest = std::max(static_cast<double>(length - 1) / (pattern_taps - 1), 1.0);
  Indices dilations;
  for (Index k = 0; k < scales; ++k) {
    dilations.push_back(
        static_cast<Index>(std::pow(widest, static_cast<double>(k) / (scales - 1))));
  }
  dilations.erase(std::unique(dilations.begin(), dilations.end()), dilations.end());

  const Index rows = filters * std::ssize(dilations);
  Patterns found{Mat::Constant(rows, 1 + most_mixed, -1),
                 Mat(rows, levels_per_filter / std::ssize(dilations))};
  double share = random.uniform();
  Row response;
  for (Index row = 0; row < rows; ++row) {
    const Index dilation = dilations[row / filters];
    found.sources(row, 0) = static_cast<float>(dilation);
    for (Index k = 0;
         const Index channel : random.choose(all_indices(channels), 1 + random.below(most_mixed))) {
      found.sources(row, ++k) = static_cast<float>(channel);
    }
    Dilated(signals.row(random.below(signals.rows())).data(), channels, length, dilation)
        .respond(found.sources, row, response);
    for (float& level : found.levels.row(row)) {
      share = std::fmod(share + std::numbers::phi, 1.0); // such steps fill the range evenly
      auto* place = response.data() + static_cast<Index>(share * static_cast<double>(length));
      std::nth_element(response.data(), place, response.data() + length);
      // Half way to the next, so that rounding cannot move that very sample across it.
      level = place + 1 < response.data() + length
                  ? (*place + *std::min_element(place + 1, response.data() + length)) / 2
                  : *place + std::abs(*place);
    }
  }
  return found;
}

Mat Patterns::operator()(const Mat& signals, Index channels) const {
  const Index length = signals.cols() / channels;
  Mat shares(signals.rows(), levels.size());
  Row response;
  for (Index i = 0; i < signals.rows(); ++i) {
    for (Index first = 0; first < levels.rows(); first += filters) {
      const Dilated signal(signals.row(i).data(), channels, length,
                           static_cast<Index>(sources(first, 0)));
      for (Index row = first; row < first + filters; ++row) {
        signal.respond(sources, row, response);
        shares_above(response.data(), length, levels.row(row).data(), levels.cols(),
                     &shares(i, row * levels.cols()));
      }
    }
  }
  return shares;
}

} // namespace vicinal
