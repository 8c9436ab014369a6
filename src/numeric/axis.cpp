#include "numeric/axis.hpp"

#include <algorithm>

namespace vicinal {
namespace {

/// Half the distance between its neighbours, unless a part of the axis is left out beside it.
double spacing(const Axis& axis, Index j) {
  const Index before = std::max<Index>(j - 1, 0);
  const Index after = std::min(j + 1, std::ssize(axis) - 1);
  constexpr double gap = 3; // times the other step
  const double left = std::abs(axis[j] - axis[before]);
  const double right = std::abs(axis[after] - axis[j]);
  const double least = std::min(left, right);
  return least == 0                            ? left + right
         : std::max(left, right) > gap * least ? least
                                               : (left + right) / 2;
}

} // namespace

bool is_axis(const Axis& places) {
  Index uneven = 0;
  for (std::size_t j = 2; j < places.size(); ++j) {
    const double ratio = (places[j] - places[j - 1]) / (places[j - 1] - places[j - 2]);
    if (!(ratio > 0) || std::isinf(ratio)) {
      return false;
    }
    uneven += ratio > 2.1 || ratio < 1 / 2.1 ? 1 : 0;
  }
  return places.size() >= 12 && 5 * uneven < std::ssize(places);
}

Indices points_in_order(const Axis& places) {
  const double way = !places.empty() && places.back() > places.front() ? 1 : -1;
  Indices kept;
  for (Index j = 0; j < std::ssize(places); ++j) {
    if (kept.empty() || way * (places[j] - places[kept.back()]) > 0) {
      kept.push_back(j);
    }
  }
  return kept;
}

Resampler::Resampler(const Axis& from, const Axis& to) : weights_(to.size()) {
  const bool falls = from.front() > from.back();
  const Axis rising = falls ? Axis(from.rbegin(), from.rend()) : from;
  const Index last = std::ssize(from) - 1;
  for (Index k = 0; k < std::ssize(to); ++k) {
    const auto add = [&](Index j, double weight) {
      weights_[k].emplace_back(falls ? last - j : j, weight);
    };
    const double place = std::clamp(to[k], rising.front(), rising.back());
    const double reach = spacing(to, k);
    const Index above =
        std::clamp<Index>(std::ranges::lower_bound(rising, place) - rising.begin(), 1, last);
    const double step = rising[above] - rising[above - 1];
    const double share = (place - rising[above - 1]) / step;
    if (std::abs(to[k] - place) > std::max(reach, step) / 2) {
      continue;
    }
    if (reach > 1.2 * spacing(rising, share < 0.5 ? above - 1 : above) && reach > step) {
      for (Index j = std::ranges::upper_bound(rising, place - reach) - rising.begin();
           j <= last && rising[j] < place + reach; ++j) {
        add(j, (reach - std::abs(rising[j] - place)) * spacing(rising, j));
      }
    } else if (std::min(share, 1 - share) < 0.01) { // the same place, but for rounding
      add(share < 0.5 ? above - 1 : above, 1);
    } else {
      add(above - 1, 1 - share);
      add(above, share);
    }
  }
}

std::vector<double> Resampler::operator()(std::span<const double> values) const {
  std::vector<double> result;
  for (const auto& weights : weights_) {
    double sum = 0;
    double total = 0;
    for (const auto& [j, weight] : weights) {
      sum += weight * values[j];
      total += weight;
    }
    result.push_back(weights.empty() ? NAN : sum / total);
  }
  return result;
}

double Resampler::coverage() const {
  return 1 - static_cast<double>(std::ranges::count_if(
                 weights_, [](const auto& weights) { return weights.empty(); })) /
                 static_cast<double>(weights_.size());
}

} // namespace vicinal
