#include "kinds/picture/picture.hpp"

#include "kinds/picture/cover.hpp"
#include "kinds/picture/denoise.hpp"
#include "kinds/picture/registration.hpp"
#include "kinds/picture/stuck.hpp"
#include "kinds/picture/views.hpp"

namespace vicinal {
namespace {

/// Brightness above `black`, of up to `most` of the samples, evenly spaced.
std::vector<Plane> planes_of(const Mat& samples, const ImageShape& shape, float black,
                             Index most = 1000) {
  std::vector<Plane> planes(std::min(most, samples.rows()));
  for (Index i = 0; i < std::ssize(planes); ++i) {
    planes[i] =
        brightness(samples.row(i * samples.rows() / std::ssize(planes)).data(), shape).array() -
        black;
  }
  return planes;
}

/// The pixels of enough samples to show what is usual.
Mat some_of(const Mat& samples, const ImageShape& shape) {
  const Index step = 1 + samples.size() / 500'000;
  return samples(Eigen::seq(0, samples.rows() - 1, step), Eigen::seqN(0, shape.size()));
}

class PictureKind : public Kind {
public:
  PictureKind(const ImageShape& shape, const Mat& samples, const State& state)
      : shape_(shape), embedding_(samples.cols() - shape.size()), state_(state),
        black_(state.get("black", 1, 1)(0, 0)),
        cell_(std::clamp(state.get("cell", 1, 1)(0, 0), 2.0F, 3.0F)),
        white_(state.get("white", 1, 1)(0, 0)),
        background_(state.has("background") ? state.get("background", 1, 1)(0, 0) : NAN),
        near_(shape, 1), denoiser_(some_of(samples, shape), shape), registrar_(shape, state),
        cover_search_(planes_of(samples, shape, black_), shape) {}

  [[nodiscard]] Index embedding() const override { return embedding_; }

  [[nodiscard]] std::vector<View> views() const override {
    std::vector<View> views{{.name = "values",
                             .features = shape_.size(),
                             .presets = pixel_presets(),
                             .blind_after = Step::registering}};
    views.push_back(
        edge_view("edges", shape_, black_, {.pixels = 1600, .cell = cell_, .prior = 4}));
    views.push_back(edge_view("outline", shape_, black_,
                              {.pixels = 1024, .cell = 4.5F, .smoothing = 0.5F, .prior = 2}));
    views.back().blind_after = Step::uncovering;
    // Photographs are not aligned, so these say what is in them and hardly where.
    if (shape_.channels == 3 || std::min(shape_.height, shape_.width) >= 48) {
      views.push_back(texture_view(shape_, black_));
    }
    if (shape_.channels == 3) {
      views.push_back(colour_view(shape_, black_, white_));
    }
    if (embedding_ > 0) {
      views.push_back(
          {.name = "network",
           .features = embedding_,
           .describe = [](const Hypothesis& hypothesis) { return hypothesis.embedding; },
           .prior = 75,
           .presets = descriptor_presets(),
           .spatial = false});
    }
    return views;
  }

  [[nodiscard]] std::shared_ptr<const Kind> relearned(const MatRef& samples,
                                                      const Indices& rows) const override {
    Mat some = take_rows(samples, Random(0).choose(rows, 500));
    const State state = learn_pictures(shape_, some, state_);
    return picture_kind(shape_, some, state);
  }

  void mend(Hypothesis& hypothesis) const override {
    for (Index i = 0; i < hypothesis.samples.rows(); ++i) {
      const auto outside_gaps = outside_wide_gaps(&hypothesis.samples(i, 0));
      fill_stuck_pixels(&hypothesis.samples(i, 0), shape_, background_);
      hypothesis.smooth.row(i) = hypothesis.samples.row(i);
      for (Index channel = 0; channel < shape_.channels; ++channel) {
        if (const auto found = denoiser_(plane_of(&hypothesis.samples(i, 0), shape_, channel))) {
          put_plane(found->smooth, shape_, channel, &hypothesis.smooth(i, 0));
          hypothesis.noise[i] = std::max(hypothesis.noise[i], found->noise);
        }
      }
      if (outside_gaps) {
        hide(hypothesis, i, *outside_gaps);
      }
    }
  }

  [[nodiscard]] std::vector<Correction> corrections() const override {
    return {{"registering", Step::registering, 0.95F,
             [this](Hypothesis hypothesis) { return registered(std::move(hypothesis)); }},
            {"uncovering", Step::uncovering, 1.2F,
             [this](Hypothesis hypothesis) { return uncovered(std::move(hypothesis)); }}};
  }

  /// Each is moved about as far as registering may be out, and noisy.
  [[nodiscard]] Mat augment(const Mat& samples, Random& random) const override {
    Mat moved(samples.rows(), samples.cols());
    for (Index i = 0; i < moved.rows(); ++i) {
      const Pose pose = 0.02F * random.matrix(1, 4).cwiseProduct(pose_units());
      moved.row(i) = warped(samples.row(i).data(), shape_, pose, Interpolation::linear);
      moved.row(i) = (moved.row(i) + 0.1F * denoiser_.range() * random.matrix(1, moved.cols()))
                         .cwiseMax(black_);
    }
    return moved;
  }

  [[nodiscard]] Mat patched(const Mat& given, const Hypothesis& hypothesis, Mat corrected,
                            const std::function<Mat()>& rebuilt) const override {
    const Hypothesis first = first_hypothesis(given);
    Mat estimates = rebuilt();
    Mat patched = given.leftCols(shape_.size());
    for (Index i = 0; i < given.rows(); ++i) {
      const Row values = patched.row(i);
      const auto own = values.array();
      Eigen::Array<bool, 1, Eigen::Dynamic> wrong =
          own != first.samples.row(i).array() ||
          (own - first.smooth.row(i).array()).abs() > 2 * denoiser_.speck();
      if (hypothesis.poses.row(i).isZero(0)) {
        const auto hidden = hypothesis.samples.row(i).array().isNaN();
        const Row residual = (own - estimates.row(i).array()).abs();
        const float usual = (hidden || wrong).select(0, residual).norm() /
                            std::sqrt(static_cast<float>((!hidden && !wrong).count() + 1));
        wrong =
            wrong || hidden.select(residual.array() > 2 * usual, corrected.row(i).array() != own);
      } else { // resampling has changed every value, so the method's repair tells nothing
        estimates.row(i) = warped(&estimates(i, 0), shape_,
                                  inverse(hypothesis.poses.row(i), shape_), Interpolation::cubic);
      }
      patched.row(i) = wrong.select(blended(values, (!wrong).cast<float>(), estimates.row(i)), own);
    }
    return patched;
  }

private:
  /// The estimate, corrected by how far the sound pixels nearby are from it.
  [[nodiscard]] Row blended(const Row& sample, const Row& sound, const Row& estimate) const {
    Row offsets = sample - estimate;
    for (Index channel = 0; channel < shape_.channels; ++channel) {
      const Plane known = plane_of(sound.data(), shape_, channel);
      const Plane nearness = (4 * near_(known).array()).min(1.0F);
      put_plane(inpainted(plane_of(offsets.data(), shape_, channel), known).cwiseProduct(nearness),
                shape_, channel, offsets.data());
    }
    return (estimate + offsets)
        .cwiseMax(black_)
        .cwiseMin(
            std::max(estimate.maxCoeff(), (sound.array() > 0).select(sample, black_).maxCoeff()));
  }

  /// 0 where NaNs lie too far from any known pixel to be filled from it, if they do anywhere.
  [[nodiscard]] std::optional<Plane> outside_wide_gaps(const float* sample) const {
    if (!std::isnan(Row::Map(sample, shape_.size()).sum())) {
      return std::nullopt;
    }
    const Plane known = (!plane_of(sample, shape_, 0).array().isNaN()).cast<float>();
    return (near_(known).array() > 0.1F * known.mean() || known.array() > 0).cast<float>();
  }

  [[nodiscard]] std::vector<Plane> planes(const Hypothesis& hypothesis) const {
    return planes_of(hypothesis.smooth, shape_, black_, hypothesis.smooth.rows());
  }

  /// Hides a sample's pixels where `visible` is 0.
  void hide(Hypothesis& hypothesis, Index row, const Plane& visible) const {
    Mat::Map(&hypothesis.samples(row, 0), visible.size(), shape_.channels).array().colwise() +=
        (Eigen::ArrayXf::Map(visible.data(), visible.size()) > 0)
            .select(0, Eigen::ArrayXf::Constant(visible.size(), NAN));
  }

  [[nodiscard]] Hypothesis registered(Hypothesis hypothesis) const {
    const auto [poses, gains] = registrar_.find(planes(hypothesis));
    hypothesis.poses = poses;
    hypothesis.features["gain"] = gains.transpose();
    hypothesis.features["distance"] =
        (poses.array().rowwise() / pose_units().array()).matrix().rowwise().norm().transpose();
    for (Index i = 0; i < hypothesis.samples.rows(); ++i) {
      hypothesis.samples.row(i) = hypothesis.smooth.row(i) =
          warped(&hypothesis.smooth(i, 0), shape_, hypothesis.poses.row(i), Interpolation::cubic);
      hide(hypothesis, i, within_frame(shape_, hypothesis.poses.row(i)));
    }
    return hypothesis;
  }

  [[nodiscard]] Hypothesis uncovered(Hypothesis hypothesis) const {
    for (Index i = 0; const Plane& plane : planes(hypothesis)) {
      const auto [visible, features, is_blank] = cover_search_(plane);
      hide(hypothesis, i, visible);
      for (Index channel = 0; is_blank && channel < shape_.channels;
           ++channel) { // or its outline would make edges
        put_plane(inpainted(plane_of(&hypothesis.smooth(i, 0), shape_, channel), visible), shape_,
                  channel, &hypothesis.smooth(i, 0));
      }
      for (const auto& [name, value] : features) {
        hypothesis.features.try_emplace(name, Row::Zero(hypothesis.samples.rows()))
            .first->second[i] = value;
      }
      ++i;
    }
    return hypothesis;
  }

  ImageShape shape_;
  Index embedding_;
  State state_;
  float black_;
  float cell_;
  float white_;
  float background_;
  Blur near_;
  Denoiser denoiser_;
  Registrar registrar_;
  CoverSearch cover_search_;
};

} // namespace

State learn_pictures(const ImageShape& shape, Mat& samples, const State& earlier) {
  for (auto sample : samples.rowwise()) {
    fill_stuck_pixels(sample.data(), shape);
  }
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

std::shared_ptr<const Kind> picture_kind(const ImageShape& shape, const Mat& samples,
                                         const State& state) {
  return std::make_shared<PictureKind>(shape, samples, state);
}

} // namespace vicinal
