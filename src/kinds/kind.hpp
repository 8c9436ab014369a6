#pragma once

#include "base/message.hpp"
#include "kinds/inspected.hpp"
#include "pipeline/ensemble.hpp"
#include "pipeline/preprocessing.hpp"

namespace vicinal {

/// About as many as inspection compares place by place, and as it looks at unless it is told.
inline constexpr Index inspected_pixels = Index{96} * 96;
inline constexpr Index detailed_pixels = 4 * inspected_pixels;

/// `Kind::one_shot_radius` where many factors vary, so that chance differences cancel out.
inline constexpr float widest_one_shot_radius = 3;

/// What a kind is made from.
struct KindRequest {
  /// As the option spells it, but not "auto".
  std::string shape;
  Index features;
  const Schema& schema;
  /// A fault may be much smaller than what tells classes apart.
  bool in_detail = false;
  /// The size at which a saved model keeps its samples.
  std::optional<ImageShape> working = {};
};

/// For each pixel of the schema's image, 1 if it is to be looked at, and else 0.
Mat mask_of(const Schema& schema, const ImageShape& image);

/// Where point k of a channel lies: on the axis, at a frequency, or else at k.
double place_of(const Schema& schema, Index k);

/// The gate with those coefficients, and for the rest those that suit every kind.
Gate with_defaults(std::map<std::string, float> coefficients);

/// What the samples are. A kind owns all that depends on that, so nothing else asks which it is.
class Kind {
public:
  enum class Drawing { bars, curve, picture };

  explicit Kind(const KindRequest& request) : shape(request.shape), features(request.features) {}
  Kind(const Kind&) = delete;
  Kind& operator=(const Kind&) = delete;
  virtual ~Kind() = default;

  /// Tells the schema how queries are to be read.
  virtual void amend(Schema& /*schema*/) const {}

  /// The samples at the working size, unless they are so already.
  [[nodiscard]] virtual std::optional<Mat> conformed(const MatRef& /*samples*/) const { return {}; }
  [[nodiscard]] virtual Row at_given_size(const Row& values) const { return values; }
  [[nodiscard]] Index working_features() const { return working.size() + embedding; }

  /// The training samples without the errors that their classmates show, if the kind seeks any.
  /// There are no rows if such errors prove to be what tells the classes.
  [[nodiscard]] virtual std::optional<Mat> repaired_training(const MatRef& /*samples*/,
                                                             const Classes& /*classes*/) const {
    return {};
  }
  /// The training samples without the glitches that show before any fit, if there are some.
  [[nodiscard]] virtual std::optional<Mat> despiked_training(const MatRef& /*samples*/,
                                                             const Classes& /*classes*/) const {
    return {};
  }
  /// Sets of rows in which shots of one specimen may be alike under any light.
  [[nodiscard]] virtual std::vector<Mat> without_lighting(const MatRef& /*samples*/) const {
    return {};
  }
  /// What it needs to know of the samples. After an enrolment, `earlier` is what it knew before.
  [[nodiscard]] virtual State learn(const Mat& /*samples*/, const State& /*earlier*/) const {
    return {};
  }
  /// From what it learned, with the "samples" beside that.
  [[nodiscard]] virtual std::shared_ptr<const FittedKind> fitted(const State& kept) const;
  /// With the coefficients that benchmarks/fit_gate.py found.
  [[nodiscard]] virtual Gate gate() const { return with_defaults({}); }

  /// Every view of the kind, for samples at the working size. The first is of their own values, and
  /// views with a kernel come last. `kept` holds at least some "samples".
  [[nodiscard]] virtual std::vector<View> views(const State& kept) const = 0;
  /// The views that a model of that `use` may have. A new model has only the `current` ones.
  [[nodiscard]] std::vector<View> views_for(Use use, const State& kept, bool current = true) const;
  /// The `repaired` sample, with whatever its classmates show to be no damage put back. All are
  /// at the working size, and `kept` is what the kind learned.
  [[nodiscard]] virtual Row with_sound_values_back(const Row& /*given*/, Row repaired,
                                                   const Mat& /*classmates*/,
                                                   const State& /*kept*/) const {
    return repaired;
  }

  /// Unless it has nuisances, its rows are preprocessed with those options and `scales`.
  [[nodiscard]] virtual DetectorConfig detector_config(const CommonOptions& options,
                                                       const State& scales) const;
  /// If samples add up to mixtures: the deviation of their peaks, in points.
  [[nodiscard]] virtual std::optional<float> peak_width(const State& /*kept*/) const { return {}; }
  /// Where no sample can be left out, an answer among so many `classes` is trusted half at this
  /// distance from a sample, over that to the next class's.
  [[nodiscard]] virtual float one_shot_radius(Index classes) const;
  /// What may help a fit whose held-out accuracy is that low.
  [[nodiscard]] virtual std::optional<Message> advice(double /*accuracy*/) const { return {}; }

  [[nodiscard]] std::optional<ImageShape> picture() const {
    return drawing == Drawing::picture ? std::optional(layout) : std::nullopt;
  }

  std::string shape;
  Index features;
  /// How the values lie, and the smaller size at which they may be worked on.
  ImageShape layout{1, features};
  ImageShape working = layout;
  /// How many of the features are a network's, after those.
  Index embedding = 0;
  Drawing drawing = Drawing::bars;
  /// Whether it has views and corrections, which need some of the training samples.
  bool has_nuisances = false;
  /// Whether each training sample is a reference, which a model must keep.
  bool is_library = false;
  /// Whether values run from a black to a white that queries must share.
  bool has_full_scale = false;
};

enum class Odds { possible, likely, sure };

struct Guess {
  std::string shape;
  Odds odds;
};

/// A line in the list of kinds.
struct KindEntry {
  /// The samples' shape, if the schema or their values allow them to be of this kind.
  std::optional<Guess> (*guess)(const MatRef& samples, const Schema& schema);
  /// Null unless the shape is one of this kind's. Throws if it does not suit the features.
  std::shared_ptr<const Kind> (*make)(const KindRequest& request);
};

/// What "auto" stands for: the first kind that is likely, unless another that is possible makes
/// clearly fewer mistakes on samples of those `classes` that are left out.
std::string find_shape(const MatRef& samples, const Schema& schema, const Classes& classes = {});
std::shared_ptr<const Kind> make_kind(const KindRequest& request);

} // namespace vicinal
