#include "fixtures.hpp"

namespace vicinal {
namespace {

/// Red stripes on blue, down or across.
std::vector<std::uint8_t> stripes(Index side, Index stride, bool down, bool bgr) {
  std::vector<std::uint8_t> bytes(side * stride);
  for (Index y = 0; y < side; ++y) {
    for (Index x = 0; x < side; ++x) {
      const bool is_red = (down ? x : y) * 4 / side % 2 == 0;
      bytes[y * stride + 3 * x + (is_red == bgr ? 2 : 0)] = 200;
    }
  }
  return bytes;
}

} // namespace

TEST(Frame, IsConformedToTheModel) {
  constexpr Index side = 16;
  Dataset data;
  data.schema.image = ImageShape{side, side, 3};
  data.samples = {2, side * side * 3, {}};
  data.labels = {"across", "down"};
  for (const bool down : {false, true}) {
    std::ranges::copy(stripes(side, 3 * side, down, false),
                      std::back_inserter(data.samples.values));
  }
  const Model model = fit(data, LclrdOptions()).model;

  const auto camera = stripes(64, 200, true, true);
  const Matrix row = read_for(
      model, Frame{.pixels = camera.data(), .shape = {64, 64, 3}, .stride = 200, .bgr = true});
  EXPECT_LT((mapped(MatrixView(row)) - mapped(data.samples).row(1)).cwiseAbs().mean(), 10);
  EXPECT_EQ(model.answer(row).front().label, "down");
  EXPECT_THROW(read_for(model, Frame{.pixels = camera.data(), .shape = {64, 64, 3}, .stride = 100}),
               Error);
}

} // namespace vicinal
