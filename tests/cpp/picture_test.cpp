#include "base/message.hpp"
#include "fixtures.hpp"
#include "kinds/picture/denoise.hpp"
#include "kinds/picture/picture.hpp"
#include "kinds/picture/registration.hpp"
#include "numeric/impulses.hpp"
#include "tools/evaluation/corrupt.hpp"

namespace vicinal {
namespace {

constexpr ImageShape size{24, 28};

/// Smooth blobs of a class's own, with a little of each sample's own on top.
Planted blobs(Index per_class, int seed, const ImageShape& shape = size) {
  Planted data(per_class, 6, shape.size());
  const Blur enlarge({9, 9}, shape, 0.5F);
  Random random(seed);
  for (Index i = 0; i < data.samples.rows(); ++i) {
    for (Index channel = 0; channel < shape.channels; ++channel) {
      const Plane coarse = Random(100 + i % 6).matrix(9, 9) + 0.3F * random.matrix(9, 9);
      put_plane(120 + 80 * enlarge(coarse).array(), shape, channel, &data.samples(i, 0));
    }
  }
  return data;
}

Planted damaged(Planted data, const std::string& how) {
  Random random(5);
  Corruption::parse(how).apply(data.samples, {size, {0, 255}}, random);
  return data;
}

Model fitted(const Settings& settings = {{"tune", false}}, const std::string& method = "lclrd") {
  return fit(blobs(4, 1), method, settings).model;
}

} // namespace

TEST(Pictures, AreFoundInFlatRowsAndNothingElseIs) {
  EXPECT_EQ(find_picture_shape(blobs(4, 1).samples), size);
  EXPECT_EQ(find_picture_shape(damaged(blobs(8, 1), "salt:0.1").samples), size);
  EXPECT_EQ(find_picture_shape(blobs(4, 1, {16, 20, 3}).samples), (ImageShape{16, 20, 3}));
  EXPECT_FALSE(find_picture_shape(Planted(10, 6, 256).samples));
  EXPECT_FALSE(
      find_picture_shape(Blur({30, 40}, {30, 256}, 0.8F)(Random(1).matrix(30, 40)))); // curves
  const Mat periods = Blur({30, 8}, {30, 32}, 0.8F)(Random(1).matrix(30, 8));
  EXPECT_FALSE(find_picture_shape(periods.replicate(1, 32)));
}

TEST(Pictures, TheMedianFilterMatchesSorting) {
  const Plane plane = Random(1).matrix(5, 21);
  const Plane medians = Neighbourhoods(plane).median;
  for (Index x = 1; x < 20; ++x) {
    EXPECT_EQ(medians(2, x), quantile(plane.block(1, x - 1, 3, 3), 0.5F));
  }
}

TEST(Pictures, AWarpShiftsExactlyAndItsInverseUndoesIt) {
  const Plane plane = plane_of(blobs(1, 1).samples.data(), size, 0);
  EXPECT_LT(
      gap(warped(plane, {0.25F, 0, 0, 0}, Interpolation::cubic).topRows(18), plane.bottomRows(18)),
      1e-2);
  const Pose pose{0.05F, -0.08F, 0.2F, 0.1F};
  const Plane back =
      warped(warped(plane, pose, Interpolation::cubic), inverse(pose, size), Interpolation::cubic);
  EXPECT_LT(gap(back.block(7, 7, 10, 14), plane.block(7, 7, 10, 14)), 5);
}

TEST(Pictures, RegisteringFindsAPlantedPose) {
  std::vector<Plane> planes;
  for (const Planted data = blobs(4, 1); const auto& row : data.samples.rowwise()) {
    planes.push_back(plane_of(row.data(), size, 0));
  }
  const Pose pose{0.06F, -0.04F, 0.1F, -0.04F};
  const Plane query =
      warped(plane_of(blobs(1, 2).samples.data(), size, 0), pose, Interpolation::linear);
  EXPECT_LT(
      gap(Registrar(size, Registrar::learn(planes, size)).find({query}).poses, inverse(pose, size)),
      0.025);
}

TEST(Pictures, AnyStuckValueIsFilledAndNoOtherChanges) {
  const Mat sound = blobs(1, 1).samples.topRows(1).array().round();
  Mat sample = sound;
  fill_impulses(sample.data(), size);
  EXPECT_EQ(sample, sound);
  const Mat draws = Random(2).matrix(1, size.size());
  sample = (draws.array() > 0.4F).select(17, (draws.array() < -0.7F).select(233, sound));
  fill_impulses(sample.data(), size);
  EXPECT_LT((sample - sound).cwiseAbs().mean(), 3);
  EXPECT_EQ(Mat((draws.array() > 0.4F || draws.array() < -0.7F).select(sound, sample)), sound);
}

TEST(Pictures, ImpulsesNeedNotBeEqual) {
  const Mat sound = blobs(1, 1).samples.topRows(1);
  for (const float spread : {0.01F, 2.5F, 8.0F}) {
    const Mat impulses = 245 + spread * Random(3).matrix(1, size.size()).array();
    Mat sample = (Random(2).matrix(1, size.size()).array() > -0.2F).select(impulses, sound);
    fill_impulses(sample.data(), size);
    EXPECT_LT((sample - sound).cwiseAbs().mean(), 5) << spread;
  }
}

TEST(Pictures, ClippedNoiseIsNotTakenForStuckValues) {
  const Mat dark = (10 + 50 * Random(2).matrix(1, size.size()).array()).max(0.0F).round();
  Mat sample = dark;
  fill_impulses(sample.data(), size);
  EXPECT_EQ(sample, dark);
}

TEST(Pictures, MildDamageIsFoundBesideATexture) {
  Planted data = blobs(10, 1);
  for (Index i = 0; i < data.samples.rows(); i += 3) { // these hide it from any overall measure
    data.samples.row(i).head(size.size() * 2 / 3) += 60 * Random(i).matrix(1, size.size() * 2 / 3);
  }
  const Denoiser denoiser(data.samples, size);
  const Plane sound = plane_of(&data.samples(1, 0), size, 0);
  EXPECT_FALSE(denoiser(sound));
  const Plane draws = Random(2).matrix(size.height, size.width);
  for (const Plane& faults :
       {Plane(16 * draws), Plane(150 * (draws.array() > 0.9F).cast<float>())}) {
    const auto found = denoiser(sound + faults);
    ASSERT_TRUE(found);
    EXPECT_LT((found.value().smooth - sound).norm(), faults.norm());
  }
}

TEST(Pictures, DisturbedQueriesAreRecognised) {
  const Model model = fitted();
  const Model flat = fitted({{"tune", false}, {"shape", "flat"}});
  EXPECT_EQ(model.settings().at("shape"), Value("28x24"));
  for (const char* how : {"move:0.1", "salt:0.7", "cover:0.3", "black:0.3", "random:0.3",
                          "noise:0.1", "move:0.08+salt:0.25"}) {
    EXPECT_GT(accuracy(model, damaged(blobs(5, 2), how)), 0.92) << how;
  }
  EXPECT_LT(accuracy(flat, damaged(blobs(5, 2), "move:0.1+salt:0.7")), 0.8);
}

TEST(Pictures, EachStepThatCanBeSkippedMatters) {
  const Model whole = fitted();
  for (const auto& [step, how] : {std::pair("mending", "salt:0.7"),

                                  {"registering", "move:0.12"},
                                  {"uncovering", "cover:0.4"}}) {
    const Planted queries = damaged(blobs(10, 2), how);
    const Model without = fitted({{"tune", false}, {"skip", step}});
    EXPECT_GT(true_score(whole, queries), true_score(without, queries) + 0.002) << step;
  }
}

TEST(Pictures, AnotherMethodMayOptIn) {
  const Planted moved = damaged(blobs(5, 2), "move:0.1+salt:0.3");
  EXPECT_GT(accuracy(fitted({{"tune", false}, {"shape", "auto"}}, "crc"), moved), 0.9);
  EXPECT_LT(accuracy(fitted({{"tune", false}}, "crc"), moved), 0.9);
}

TEST(Pictures, RepairStaysInTheSamplesOwnFrame) {
  const Planted moved = damaged(blobs(2, 2), "move:0.08");
  const Planted salted = damaged(moved, "salt:0.3");
  const Model model = fitted();
  const auto hit = salted.samples.array() == 255;
  Matrix repaired = model.repair(viewed(salted.samples));
  EXPECT_LT((mapped(repaired) - moved.samples).cwiseAbs().mean(), 2);
  EXPECT_LT((!hit && mapped(repaired).array() != moved.samples.array()).count(),
            moved.samples.size() / 50);

  Mat gaps = hit.select(NAN, moved.samples);
  gaps.leftCols(5 * size.width).setConstant(NAN);
  Matrix filled = model.fill_missing(viewed(gaps));
  EXPECT_LT((mapped(filled) - moved.samples).cwiseAbs().mean(), 6);
  EXPECT_EQ(Mat(gaps.array().isNaN().select(moved.samples, mapped(filled))), moved.samples);
}

TEST(Pictures, AnEnrolledModelSurvivesItsFile) {
  const Planted data = blobs(4, 1);
  const Model model = fitted().without({"class 0", "class 3"}).enroll(data);
  std::stringstream file;
  model.save(file);
  const Planted queries = damaged(blobs(3, 2), "move:0.08");
  EXPECT_GT(accuracy(model, queries), 0.9);
  EXPECT_EQ(Model::load(file).scores(viewed(queries.samples), {1}).values,
            model.scores(viewed(queries.samples), {2}).values);
  EXPECT_EQ(model.transform(viewed(queries.samples)).cols, model.arrays().at("atoms").rows);
}

TEST(Pictures, DegenerateOnesGiveFiniteOutput) {
  for (const ImageShape shape : {ImageShape{1, 1}, {1, 40}, {40, 1}, {2, 2, 3}, {3, 5}, {9, 9}}) {
    const Planted data = blobs(2, 1, shape);
    const std::string text = concat(shape.width, "x", shape.height, shape.channels > 1 ? "x3" : "");
    for (const Mat& samples : {data.samples, Mat(0 * data.samples)}) {
      const Model model =
          fit({viewed(samples), data.labels}, "lclrd", {{"shape", text}, {"tune", false}}).model;
      const Mat queries = vstack(Mat(Eigen::Vector4f(0, 255, -3, 1e12F).replicate(1, shape.size())),
                                 Mat(300 * Random(1).matrix(2, shape.size())));
      for (Matrix found : {model.assess(viewed(queries)).probabilities,
                           model.repair(viewed(queries)), model.transform(viewed(queries))}) {
        EXPECT_TRUE(mapped(found).allFinite()) << text;
      }
    }
  }
  EXPECT_THAT(complaint([] { fitted({{"shape", "5x5"}}); }), HasSubstr("25 values"));
}

} // namespace vicinal
