#include "kinds/picture/picture.hpp"

#include "base/lazy.hpp"
#include "base/parallel.hpp"
#include "kinds/picture/denoise.hpp"
#include "kinds/picture/errors.hpp"
#include "kinds/picture/registration.hpp"
#include "numeric/impulses.hpp"

namespace vicinal {
namespace {

/// Brightness above `black`, of up to 1,000 of the samples, evenly spaced. A batch has fewer.
std::vector<Plane> planes_of(const Mat& samples, const ImageShape& shape, float black) {
  std::vector<Plane> planes(std::min<Index>(1000, samples.rows()));
  for (Index i = 0; i < std::ssize(planes); ++i) {
    const Index row = i * samples.rows() / std::ssize(planes);
    planes[i] = brightness(samples.row(row).data(), shape).array() - black;
  }
  return planes;
}

/// The pixels of enough samples to show what is usual.
Mat some_of(const Mat& samples, const ImageShape& shape) {
  const Index step = 1 + samples.size() / 500'000;
  return samples(Eigen::seq(0, samples.rows() - 1, step), Eigen::seqN(0, shape.size()));
}

Mat without_impulses(Mat samples, const ImageShape& shape) {
  parallel_for(samples.rows(), [&](Index i) { fill_impulses(samples.row(i).data(), shape); });
  return samples;
}

State learn_denoised(const ImageShape& shape, const Mat& samples, const State& earlier) {
  // The edges depend on these, so they must outlast an enrolment.
  const auto lasting = [&](const char* name, float value) {
    return earlier.has(name) ? earlier.get(name)(0, 0) : value;
  };
  const float black = lasting("black", std::min(samples.leftCols(shape.size()).minCoeff(), 0.0F));
  const float cell = lasting(
      "cell", samples.rows() < 800 ? 2 : 3); // many samples need less detail, and more speed
  const Mat some = some_of(samples, shape);
  State state = Registrar::learn(planes_of(samples, shape, black), shape);
  if (const float background = find_background(some); !std::isnan(background)) {
    state.put("background", Mat{{background}});
  }
  state.put("white", Mat{{lasting("white", some.maxCoeff())}});
  state.put("cell", Mat{{cell}});
  state.put("black", Mat{{black}});
  return state;
}

class FittedPictures : public FittedKind {
public:
  FittedPictures(const ImageShape& given, const ImageShape& shape, const Mat& samples,
                 const State& state)
      : given_(given), shape_(shape), embedding_(samples.cols() - shape.size()),
        black_(state.get("black", 1, 1)(0, 0)),

        background_(state.has("background") ? state.get("background", 1, 1)(0, 0) : NAN),
        near_(shape, 1), denoiser_(some_of(samples, shape), shape), registrar_(shape, state),
        planes_(planes_of(samples, shape, black_)) {}

  [[nodiscard]] Index embedding() const override { return embedding_; }

  [[nodiscard]] Mat conformed(const Mat& samples) const override {
    return samples.cols() == shape_.size() + embedding_ ? samples
                                                        : shrunk_pictures(samples, given_, shape_);
  }

  void remove_noise(Hypothesis& hypothesis) const override {
    for (Index i = 0; i < hypothesis.samples.rows(); ++i) {
      const Plane known =
          (!plane_of(&hypothesis.samples(i, 0), shape_, 0).array().isNaN()).cast<float>();
      fill_impulses(&hypothesis.samples(i, 0), shape_, background_);
      denoise(hypothesis, i);
      hide_wide_gaps(hypothesis, i, known);
    }
    hypothesis.repaired = hypothesis.samples;
  }

  [[nodiscard]] Hypothesis registered(const Hypothesis& first) const override {
    return moved(first).front();
  }

  [[nodiscard]] std::vector<Correction> corrections(Step skipped) const override {
    std::vector<Correction> all;
    for (const auto& [step, trigger, correct] :
         {std::tuple(Step::registering, 0.95F, &FittedPictures::moved),
          {Step::uncovering, 1.2F, &FittedPictures::with_cover_masked},
          {Step::mending, 1.3F, &FittedPictures::with_errors_imputed}}) {
      if (step != skipped) {
        all.push_back({trigger, std::bind_front(correct, this)});
      }
    }
    return all;
  }

  /// Each is moved about as far as registering may be out, blurred, of another gamma, and noisy.
  [[nodiscard]] Mat augment(const Mat& samples, Random& random) const override {
    const float range = denoiser_.range();
    Mat varied(samples.rows(), samples.cols());
    for (Index i = 0; i < varied.rows(); ++i) {
      const Pose pose = 0.03F * random.matrix(1, 4).cwiseProduct(pose_units());
      const Row moved = warped(samples.row(i).data(), shape_, pose, Interpolation::linear);
      const Mat blurred = Blur(shape_, 0.1F + 1.2F * random.uniform())(
          Mat::Map(moved.data(), shape_.height, moved.size() / shape_.height), shape_.channels);
      const float gamma = std::exp(1.4F * random.uniform() - 0.7F);
      const Row shares =
          ((Row::Map(blurred.data(), moved.size()).array() - black_).max(0.0F) / range).pow(gamma);
      varied.row(i) =
          black_ + range * (shares + 0.03F * random.matrix(1, moved.size())).array().max(0.0F);
    }
    return varied;
  }

  [[nodiscard]] Mat repaired_in_frame(const Mat& given, const Hypothesis& best, Mat corrected,
                                      const std::function<Mat()>& rebuilt) const override {
    const Mat small = conformed(given).leftCols(shape_.size());
    const Mat smooth = first_hypothesis(given).smooth;
    Mat estimates = rebuilt();
    Mat result = given.leftCols(given.cols() - embedding_);
    for (Index i = 0; i < given.rows(); ++i) {
      const auto own = small.row(i).array();
      const auto hidden = best.repaired.row(i).array().isNaN();
      Eigen::Array<bool, 1, Eigen::Dynamic> wrong =
          own.isNaN() || (!hidden && own != best.repaired.row(i).array()) ||
          (own - smooth.row(i).array()).abs() > 2 * denoiser_.speck();
      if (best.poses.row(i).isZero(0)) {
        const Row residual = (own - estimates.row(i).array()).abs();
        const float usual = (hidden || wrong).select(0, residual).norm() /
                            std::sqrt(static_cast<float>((!hidden && !wrong).count() + 1));
        wrong =
            wrong || hidden.select(residual.array() > 2 * usual, corrected.row(i).array() != own);
      } else { // resampling has changed every value, so the method's repair tells nothing
        estimates.row(i) = warped(&estimates(i, 0), shape_, inverse(best.poses.row(i), shape_),
                                  Interpolation::cubic);
      }
      Row sound = (!wrong).cast<float>();
      Row repair = filled(small.row(i), sound, estimates.row(i));
      if (result.cols() > small.cols()) {
        fill_impulses(&result(i, 0), given_);
        sound = resized(sound.data(), shape_, given_);
        repair = resized(repair.data(), shape_, given_);
      }
      result.row(i) = (sound.array() < 0.5F).select(repair, result.row(i));
    }
    return result;
  }

private:
  /// With its errors taken from the estimate, which is bent to meet the sound pixels around them.
  [[nodiscard]] Row filled(const Row& sample, const Row& sound, const Row& estimate) const {
    Row offsets = sample - estimate;
    for (Index channel = 0; channel < shape_.channels; ++channel) {
      const Plane known = plane_of(sound.data(), shape_, channel);
      put_plane(inpainted(plane_of(offsets.data(), shape_, channel), known), shape_, channel,
                offsets.data());
    }
    return (sound.array() > 0).select(sample, (estimate + offsets).cwiseMax(black_));
  }

  [[nodiscard]] Row in_each_channel(const Plane& plane) const {
    return Row::Map(plane.data(), plane.size()).replicate(shape_.channels, 1).reshaped();
  }

  void denoise(Hypothesis& hypothesis, Index row) const {
    hypothesis.smooth.row(row) = hypothesis.samples.row(row);
    hypothesis.noise[row] = 0;
    for (Index channel = 0; channel < shape_.channels; ++channel) {
      if (const auto found = denoiser_(plane_of(&hypothesis.samples(row, 0), shape_, channel))) {
        put_plane(found->smooth, shape_, channel, &hypothesis.smooth(row, 0));
        hypothesis.noise[row] = std::max(hypothesis.noise[row], found->noise);
      }
    }
  }

  /// Hides the pixels that lie too far from any known one to be filled from it.
  void hide_wide_gaps(Hypothesis& hypothesis, Index row, const Plane& known) const {

    if (known.minCoeff() == 0) {
      hide(hypothesis, row,
           (near_(known).array() > known.mean() / 2 || known.array() > 0).cast<float>());
    }
  }

  void hide(Hypothesis& hypothesis, Index row, const Plane& visible) const {
    auto sample = hypothesis.samples.row(row);
    sample = (in_each_channel(visible).array() > 0).select(sample, NAN);
  }

  [[nodiscard]] std::vector<Hypothesis> moved(Hypothesis hypothesis) const {
    hypothesis.step = Step::registering;
    const auto [poses, gains] = registrar_.find(planes_of(hypothesis.smooth, shape_, black_));
    hypothesis.poses = poses;
    hypothesis.features["gain"] = gains.transpose();
    hypothesis.features["distance"] =
        10 * (poses.array().rowwise() / pose_units().array()).matrix().rowwise().norm().transpose();
    for (Index i = 0; i < hypothesis.samples.rows(); ++i) {
      hypothesis.samples.row(i) = hypothesis.smooth.row(i) =
          warped(&hypothesis.smooth(i, 0), shape_, hypothesis.poses.row(i), Interpolation::cubic);
      hide(hypothesis, i, within_frame(shape_, hypothesis.poses.row(i)));
    }
    return {hypothesis};
  }

  [[nodiscard]] std::vector<Hypothesis> with_errors_imputed(Hypothesis hypothesis) const {
    hypothesis.step = Step::mending;
    Mat& samples = hypothesis.samples;
    samples = samples.array().isNaN().select(hypothesis.smooth, samples);
    const auto [sound, fits, features] = pixel_fit_.get(
        [&] { return PictureFit::of_pixels(planes_, shape_); })(planes_of(samples, shape_, black_));
    for (Index i = 0; i < samples.rows(); ++i) {
      samples.row(i) = filled(samples.row(i), in_each_channel(sound[i]), in_each_channel(fits[i]));
      denoise(hypothesis, i);
      hide_wide_gaps(hypothesis, i, sound[i]);
    }
    hypothesis.features = features;
    hypothesis.repaired = samples;
    return {hypothesis};
  }

  [[nodiscard]] std::vector<Hypothesis> with_cover_masked(Hypothesis hypothesis) const {
    hypothesis.step = Step::uncovering;
    const auto [sound, fits, features] = edge_fit_.get([&] {
      return PictureFit::of_edges(planes_, shape_);
    })(planes_of(hypothesis.smooth, shape_, black_));
    for (Index i = 0; i < std::ssize(sound); ++i) {
      hide(hypothesis, i, sound[i]);
    }
    hypothesis.features = features;
    hypothesis.repaired = hypothesis.samples;
    return {hypothesis};
  }

  ImageShape given_;
  ImageShape shape_;
  Index embedding_;

  float black_;

  float background_;
  Blur near_;
  Denoiser denoiser_;
  Registrar registrar_;
  std::vector<Plane> planes_;
  /// Only damaged queries need these.
  Lazy<PictureFit> pixel_fit_;
  Lazy<PictureFit> edge_fit_;
};

} // namespace

Mat shrunk_pictures(const MatRef& samples, const ImageShape& given, const ImageShape& working) {
  const Index embedding = samples.cols() - given.size();
  Mat shrunk(samples.rows(), working.size() + embedding);
  parallel_for(samples.rows(), [&](Index i) {
    Row pixels = samples.row(i).head(given.size());
    fill_impulses(pixels.data(), given); // shrinking would smear them
    shrunk.row(i).head(working.size()) = resized(pixels.data(), given, working);
  });
  shrunk.rightCols(embedding) = samples.rightCols(embedding);
  return shrunk;
}

State learn_pictures(const ImageShape& shape, const Mat& given, const State& earlier) {
  return learn_denoised(shape, without_impulses(given, shape), earlier);
}

std::shared_ptr<const FittedKind> fitted_pictures(const ImageShape& given,
                                                  const ImageShape& working, const Mat& samples,
                                                  const State& state) {
  return std::make_shared<FittedPictures>(given, working, without_impulses(samples, working),
                                          state);
}

} // namespace vicinal
