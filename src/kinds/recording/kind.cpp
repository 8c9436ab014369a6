// Vibration and sound, which are told apart by frequency. A sample is a recording's power spectra.
#include "base/fail.hpp"
#include "kinds/kinds.hpp"
#include "kinds/ridge_views.hpp"
#include "numeric/blas.hpp"
#include "numeric/plane.hpp"
#include "numeric/power_spectra.hpp"

namespace vicinal {
namespace {

/// An array of N × channels × length is read as grey pictures, with a line for each channel.
Index channels_of(const Schema& schema) {
  return schema.image ? schema.image->height : std::max<Index>(schema.channels, 1);
}

Index frame_of(const KindRequest& request) {
  const Index channels = channels_of(request.schema);
  if (request.schema.frame > 0) {
    return request.schema.frame;
  }
  // Spectra are told from the recordings themselves by their width.
  const Index frame = PowerSpectra::frame_for(request.features / channels);
  return PowerSpectra(frame, channels).features() == request.features ? 2 * frame : frame;
}

/// Each of the rows' equal `parts` about its own mean, which is its level.
Mat without_levels(Mat rows, Index parts) {
  auto each = Mat::Map(rows.data(), rows.rows() * parts, rows.cols() / parts);
  each.colwise() -= each.rowwise().mean().eval();
  return rows;
}

class RecordingKind : public Kind {
public:
  explicit RecordingKind(const KindRequest& request)
      : Kind(request), channels_(channels_of(request.schema)), frame_(frame_of(request)),
        given_points_(request.features / channels_), spectra_(frame_, channels_) {
    if (request.schema.frame > 0 ? features != spectra_.features()
                                 : request.schema.encoder || !request.schema.axis.empty()) {
      fail("shape=recording is for vibration and sound, and these samples are none");
    }
    features = spectra_.features();
    layout = working = {1, features};
    drawing = Drawing::curve;
    has_nuisances = true;
  }

  void amend(Schema& schema) const override {
    schema.image.reset();
    schema.feature_names.clear();
    schema.channels = channels_;
    schema.shortest = schema.frame > 0 ? schema.shortest : given_points_;
    schema.frame = frame_;
  }

  [[nodiscard]] std::optional<Mat> conformed(const MatRef& samples) const override {
    return samples.cols() == features ? std::nullopt : std::optional(spectra_.of_rows(samples));
  }

  [[nodiscard]] std::vector<View> views(const State& kept) const override {
    const Index channels = channels_;
    const Index bins = channels * spectra_.bins();
    const Index stage = spectra_.bands();
    const Index course = channels * PowerSpectra::stages * stage;
    const auto spectrum = [=](const Mat& rows) { return Mat(rows.leftCols(bins)); };
    const auto bands = [=, weights = spectra_.band_weights()](const Mat& rows) {
      const Mat own = without_levels(rows.leftCols(bins), 1).array().exp();
      const Mat power =
          times_t(Mat::Map(own.data(), rows.rows() * channels, weights.cols()), weights);
      return without_levels(
          Mat::Map(power.data(), rows.rows(), channels * stage).array().max(1e-30F).log(), 1);
    };
    const auto stages = [=](const Mat& rows) {
      return without_levels(rows.middleCols(bins, course), 1);
    };
    const auto changes = [=](const Mat& rows) {
      Mat own = rows.middleCols(bins, course);
      for (Index first = 0; first < own.size(); first += course / channels) {
        auto one = Mat::Map(own.data() + first, PowerSpectra::stages, stage);
        one.rowwise() -= one.colwise().mean().eval();
      }
      return own;
    };
    const Preset preset{
        {{"power", 1.0}, {"scaling", "none"}, {"repair_scope", "none"}, {"alpha", 0.0}}, Search()};
    const auto view = [&](const char* name, float prior, Index size, const auto& describe) {
      return View{.name = name,
                  .features = size,
                  .describe = [=](const Hypothesis& own) { return describe(own.smooth); },
                  .prior = prior,
                  .preset = preset};
    };
    // A steady hum has no course to speak of, and where all views are right, no test shows that.
    constexpr Index enough = 30;
    constexpr float of_noise = 0.5F; // how much the logarithms change by chance
    const Mat& samples = kept.get("samples");
    const Mat some = changes(
        samples(Eigen::seq(0, samples.rows() - 1, 1 + samples.rows() / enough), Eigen::all));
    const float lively = std::clamp(std::sqrt(some.cwiseAbs2().mean()) / of_noise - 1, 0.1F, 1.0F);
    return {{.name = "values", .features = features, .prior = 0.1F, .preset = preset},
            view("spectrum", 3 - 2 * lively, bins,
                 [=](const Mat& rows) { return without_levels(spectrum(rows), 1); }),
            view("bands", lively, channels * stage, bands),
            view("course", 2 * lively, course, stages),
            view("changes", 2 * lively, course, changes),
            ridge_view("spectrum", 1, spectrum),
            ridge_view("levels", 0.3F, levels_of(), {.width = 0.5F, .deviation_floor = 0.3F}),
            ridge_view("bands", 1, bands, {}, Use::quantities),
            ridge_view("course", lively, stages),
            ridge_view(
                "amplitudes", 1,
                [=](const Mat& rows) { return Mat((spectrum(rows) / 2).array().min(60.0F).exp()); },
                {}, Use::quantities)};
  }

  /// The spectrum's shape, by its z-score at each frequency; and each channel's level and offset.
  [[nodiscard]] DetectorConfig detector_config(const CommonOptions& /*options*/,
                                               const State& /*scales*/) const override {
    const Index bins = spectra_.bins();
    const auto describe = [=, channels = channels_](const Mat& rows) {
      Mat own = rows.leftCols(channels * bins);
      for (auto one : Mat::Map(own.data(), own.size() / bins, bins).rowwise()) {
        one.array() -= quantile(one, 0.5F); // a mean would spread a new tone over all the others
      }
      return own;
    };
    const auto pool = [=, blur = Taps::gaussian(bins, bins, 1.5F)](Row errors) {
      for (Index first = 0; first < errors.size(); first += bins) {
        errors.segment(first, bins) = blur(errors.segment(first, bins));
      }
      return errors;
    };
    const ImageShape grid{1, channels_ * bins};
    constexpr float worst_share = 0.05F;
    return {{{"spectrum", describe, by_mean([](const Row& gap, const Row&) { return gap; }), grid,
              worst_share, pool},
             {"neighbours", describe, by_neighbours, grid, worst_share, pool}},
            levels_of()};
  }

private:
  /// For each channel: the logarithm of its amplitude, and its offset.
  [[nodiscard]] std::function<Mat(const Mat&)> levels_of() const {
    return [channels = channels_, bins = spectra_.bins()](const Mat& rows) {
      Mat levels(rows.rows(), 2 * channels);
      for (Index c = 0; c < channels; ++c) {
        levels.col(2 * c) = rows.middleCols(c * bins, bins).rowwise().mean() / 2;
        levels.col(2 * c + 1) = rows.col(rows.cols() - channels + c) / 4;
      }
      return levels;
    };
  }

  Index channels_;
  Index frame_;
  Index given_points_;
  PowerSpectra spectra_;
};

std::optional<Guess> guess_recording(const MatRef& samples, const Schema& schema) {
  constexpr Index points_per_channel = 8; // a picture is not so long and narrow
  if (schema.frame > 0) {
    return Guess{"recording", Odds::sure};
  }
  const auto& image = schema.image;
  if (schema.encoder || !schema.axis.empty() || schema.resized ||
      (image && (image->channels > 1 || image->width < points_per_channel * image->height))) {
    return {};
  }
  const Oscillation found =
      oscillation_of(samples, channels_of(schema), image || schema.channels > 0);
  if (found == Oscillation::none ||
      (!image && samples.minCoeff() >= 0 && picture_entry.guess(samples, schema))) {
    return {};
  }
  return Guess{"recording", found == Oscillation::plain ? Odds::likely : Odds::possible};
}

} // namespace

const KindEntry recording_entry{
    guess_recording, [](const KindRequest& request) -> std::shared_ptr<const Kind> {
      return request.shape == "recording" ? std::make_shared<RecordingKind>(request) : nullptr;
    }};

} // namespace vicinal
