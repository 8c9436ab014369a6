#include "tools/evaluation/corrupt.hpp"

#include "base/fail.hpp"
#include "base/number.hpp"
#include "kinds/kind.hpp"
#include "tools/evaluation/faults.hpp"

namespace vicinal {

ValueRange value_range(const Dataset& data) {
  const auto values =
      mapped(MatrixView(data.samples))
          .leftCols(data.schema.image ? data.schema.image->size() : data.samples.cols)
          .array();
  const ValueRange range{values.minCoeff<Eigen::PropagateNumbers>(),
                         values.maxCoeff<Eigen::PropagateNumbers>()};
  const bool eight_bit =
      range.low >= 0 && range.high <= 255 &&
      (data.schema.image ? range.high > 1 : range.high > 127 && (values == values.round()).all());
  return eight_bit ? ValueRange{0, 255} : range;
}

std::optional<ImageShape> picture_shape(const Schema& schema, const MatRef& samples) {
  constexpr Index least_side = 8;
  if (schema.image || !schema.axis.empty()) {
    return schema.image;
  }
  const auto kind = make_kind({find_shape(samples, schema), samples.cols(), schema});
  const Index side = std::lround(std::sqrt(samples.cols()));
  return !kind->has_nuisances && schema.feature_names.empty() && side >= least_side &&
                 side * side == samples.cols()
             ? ImageShape{side, side}
             : kind->picture();
}

Canvas Canvas::of(const Dataset& data) {
  return {picture_shape(data.schema, mapped(MatrixView(data.samples)))
              .value_or(ImageShape{1, data.samples.cols}),
          value_range(data)};
}

Corruption Corruption::parse(const std::string& text) {
  Corruption corruption;
  const std::vector<NamedFault>& faults = all_faults();
  std::istringstream parts(text + "+");
  for (std::string part; std::getline(parts, part, '+');) {
    const std::size_t colon = std::min(part.find(':'), part.size());
    const auto fault = std::ranges::find(faults, part.substr(0, colon), &NamedFault::name);
    const auto amount =
        static_cast<float>(read_real(part.substr(std::min(colon + 1, part.size()))).value_or(-1));
    if (fault == faults.end() || !(amount >= 0 && amount <= fault->most)) {
      Labels names;
      std::ranges::transform(faults, std::back_inserter(names), &NamedFault::name);
      fail<OptionError>("the damage ", text, " is not allowed: give one of ", listed(names),
                        " and a share from 0 to 1, as in salt:0.25 or move:0.05+salt:0.25");
    }
    corruption.faults_.emplace_back(fault->apply, amount);
  }
  return corruption;
}

Collector::Damage Corruption::on_reading(int seed) const {
  return [*this, seed](Row& pixels, const ImageShape& shape, const std::string& name) {
    std::uint64_t mixed = seed + static_cast<std::uint64_t>(std::abs(pixels.sum()));
    for (const unsigned char c : name) {
      mixed = 31 * mixed + c;
    }
    Random random(mixed);
    apply(Mat::Map(pixels.data(), 1, pixels.size()), {shape, {0, 255}}, random);
  };
}

void Corruption::apply(Eigen::Ref<Mat> samples, const Canvas& canvas, Random& random) const {
  for (auto sample : samples.rowwise()) {
    for (const auto& [fault, amount] : faults_) {
      fault(sample, amount, canvas, random);
    }
  }
}

} // namespace vicinal
