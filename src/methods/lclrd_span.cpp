#include "methods/lclrd_span.hpp"

#include "base/parallel.hpp"
#include "methods/atoms.hpp"
#include "methods/lclrd.hpp"
#include "methods/methods.hpp"
#include "numeric/subspace.hpp"
#include "pipeline/selection/folds.hpp"
#include "pipeline/selection/softmax.hpp"
#include "solvers/coding/partial.hpp"
#include "solvers/coding/repair.hpp"
#include "solvers/coding/span.hpp"

namespace vicinal {
namespace {

/// Past it, the systems that are solved side by side no longer fit in the cache.
constexpr int longest_shortlist = 256;

LclrdOptions lclrd_options(const Settings& settings) {
  LclrdOptions options;
  apply_choices({settings}, options.fields(), LclrdOptions::method);
  return options;
}

Mat linear_kernel(const Comparison& samples) { return samples.products.array() + 1; }

Mat gaussian_kernel(const Comparison& samples) {

  constexpr float least_exponent = -30; // clear of slow subnormals
  return (-samples.squared_distances.array() / 2).max(least_exponent).exp() + 1;
}

/// Rows b, such that y - y bᵀ b shrinks the directions in which copies differ from their samples.
/// That needs no labels, so left-out answers stay honest.
Mat nuisance_axes(const Mat& differences, const Mat& atoms, Random random) {
  const float variance = total_variance(atoms);
  // More would learn what is peculiar to each atom, and not to a new sample.
  constexpr Index atoms_per_axis = 4;
  constexpr Index most_axes = 64;
  constexpr float harmless = 0.004F; // of the samples' variance
  Mat axes = random.matrix(
      std::clamp<Index>(std::min(atoms.rows(), atoms.cols()) / atoms_per_axis, 1, most_axes),
      differences.cols());
  for (int sweep = 0; sweep < 2; ++sweep) {
    axes = refine_axes(differences, axes);
  }
  const Row variances = column_means(times_t(differences, axes).cwiseAbs2());
  const Row shrinkage = 1 - (1 + variances.array() / (harmless * variance + 1e-20F)).rsqrt();
  return shrinkage.cwiseMax(0).cwiseSqrt().asDiagonal() * axes;
}

class SpanExpert : public Expert {
public:
  /// The expert cannot answer until it has been given its weights.
  SpanExpert(const Settings& used, const DataStats& stats, const State& arrays)
      : options_(lclrd_options(used)), preprocessing_(options_, arrays, stats.features),
        atoms_(arrays.get("atoms", State::some, stats.features)),
        owners_(arrays.classes("atom_classes", atoms_.rows(), stats.classes)),
        axes_(arrays.get("nuisance_axes", State::any, stats.features)) {
    state = arrays;
    settings = used;
    takes_gaps = true;
    if (axes_.rows() > 0) {
      placed_.put("atoms", placed(atoms_));
    }
    const State& own = axes_.rows() > 0 ? placed_ : state;
    span_ = std::make_shared<Span>(own.get("atoms"), own.row_distances("atoms"));
    if (chosen<RepairScope>(options_.repair_scope) != RepairScope::none) {
      const Mat& axes = state.get("repair_axes", State::any, stats.features);
      basis_ = {axes,
                state.get("repair_deviations", PooledBasis::levels(axes.rows()), stats.features)};
    }
  }

  /// Learns its weights, and gives the left-out answers to its atoms, which are in those `groups`.
  Candidate fit(const Indices& groups, bool votes) {
    const Classes classes{owners_.of, owners_.count, groups};
    const Comparison own = span_->compare_atoms();
    const float ridge = ridge_for(own.products);
    const ClassRidge linear(linear_kernel(own), classes, ridge);
    state.put("linear_weights", linear.weights);
    Mat far = distances(own, linear.left_out);
    for (const Indices& group : classes.group_members()) {
      far(group, group).setConstant(std::ssize(group) < far.rows() ? INFINITY : 0);
    }
    Codes codes;
    const Opinion coded = code(own, far, codes);
    state.put("usual_residual", Mat{{quantile(coded.residual, 0.5F)}});
    Candidate found{{}, {coded.values}, Row::Ones(1), coded.familiarity, coded.residual};
    if (votes) {
      const ClassRidge gaussian(gaussian_kernel(own), classes, ridge);
      state.put("gaussian_weights", gaussian.weights);
      found.values.insert(found.values.end(), {linear.left_out, gaussian.left_out});
      found.priors = Row{{0.5F, 0.25F, 0.25F}};
    }
    state.put("shares", Mat(found.priors));
    return found;
  }

  [[nodiscard]] std::shared_ptr<const Expert> mixed(const Row& shares) const override {
    auto copy = std::make_shared<SpanExpert>(*this);
    copy->state = state.without({"shares"});
    copy->state.put("shares", Mat(shares));
    return copy;
  }

  [[nodiscard]] Opinion ask(const Mat& rows) const override {
    const Mat prepared = preprocessing_.apply(rows);
    Codes codes;
    Opinion found = opinion(prepared, codes);
    if (!basis_) {
      return found;
    }
    // The error term is sought where the atoms leave more than usual, and kept if it helps.
    const float trigger = chosen<RepairScope>(options_.repair_scope) == RepairScope::all ? 0 : 1.2F;
    const float limit = trigger * state.get("usual_residual", 1, 1)(0, 0);
    Indices suspect = all_indices(rows.rows());
    std::erase_if(suspect, [&](Index i) { return found.residual[i] < limit; });
    if (!suspect.empty()) {
      const Mat whole = completed(take_rows(prepared, suspect), atoms_);
      const Repaired repaired = repair_against(*basis_, whole, *options_.repair_threshold);
      const Mask gaps = take_rows(prepared, suspect).array().isNaN().cast<std::uint8_t>();
      const Opinion again =
          opinion_of_whole(repaired.samples, repaired.suspect.cwiseMax(gaps), codes);
      for (Index k = 0; k < std::ssize(suspect); ++k) {
        if (const Index i = suspect[k];
            trigger == 0 || again.familiarity[k] > found.familiarity[i]) {
          found.set_rows({i}, again.rows({k}));
        }
      }
    }
    return found;
  }

  [[nodiscard]] Mat codes(const Mat& rows) const override {
    Codes found;
    std::ignore = opinion(preprocessing_.apply(rows), found);
    return found;
  }

private:
  [[nodiscard]] Mat placed(Mat rows) const {
    if (axes_.rows() > 0) {
      multiply(times_t(rows, axes_), axes_, Transposed::neither, rows, -1, 1);
    }
    if (has_unit_rows(options_)) {
      normalise_rows(rows);
    }
    return rows;
  }

  /// As in shrinkage LDA, a share of the mean eigenvalue of the scatter within classes.
  [[nodiscard]] float ridge_for(const Mat& gram) const {
    constexpr float rounding = 1e-6F; // for each atom
    const auto count = static_cast<float>(gram.rows());
    float within = gram.trace();
    float freedom = count;
    for (const Indices& members : owners_.members()) {
      within -= gram(members, members).sum() / std::max(static_cast<float>(members.size()), 1.0F);
      freedom -= members.empty() ? 0 : 1;
    }
    // Until some classmates show otherwise, they differ as much as any samples do.
    constexpr float pseudo_count = 0.1F;
    const float variance = (std::max(within, 0.0F) + pseudo_count) / (freedom + pseudo_count);
    return *options_.shrinkage * variance *
               std::max(count / static_cast<float>(atoms_.cols()), 1.0F) +
           rounding * count;
  }

  /// To each atom: the angle between the linear `scores` and its class's, and the plain distance,
  /// each over its mean. The `metric` says how much the first counts.
  [[nodiscard]] Mat distances(const Comparison& samples, const Mat& scores) const {
    constexpr float epsilon = 1e-20F;
    Mat far = samples.squared_distances.cwiseSqrt();
    Row by_atom(far.cols());
    const auto metric = chosen<MetricSpace>(options_.metric);
    const float weight = metric == MetricSpace::lda ? 3 : metric == MetricSpace::mixed ? 0.5F : 0;
    for (Index i = 0; i < far.rows(); ++i) {
      const Row centred = scores.row(i).array() - scores.row(i).mean();
      const Row by_class = (1 - centred.stableNormalized().array()).max(0.0F).sqrt();
      by_atom = by_class(owners_.of);
      far.row(i) = far.row(i) / (far.row(i).mean() + epsilon) +
                   by_atom * (weight / (by_atom.mean() + epsilon));
    }
    return far;
  }

  [[nodiscard]] Opinion code(const Comparison& samples, const Mat& far, Codes& codes) const {

    constexpr float least_score = 0.01F; // where no class carries the code, the gap still ranks
    Opinion found{Mat::Zero(far.rows(), owners_.count), Row(far.rows()), {}};
    codes = span_->codes(samples, far, std::min<Index>(*options_.n_neighbors, far.cols()),
                         {*options_.locality, *options_.sigma}, found.residual);
    for (Index i = 0; i < far.rows(); ++i) {
      Index nearest = Codes::InnerIterator(codes, i).index();
      for (Codes::InnerIterator entry(codes, i); entry; ++entry) {
        found.values(i, owners_.of[entry.index()]) += entry.value();
        nearest = far(i, entry.index()) < far(i, nearest) ? entry.index() : nearest;
      }
      const float own = std::max(found.values.row(i).maxCoeff(), least_score);
      const float gap =
          std::sqrt(far(i, nearest) / 4 * std::sqrt(samples.squared_distances(i, nearest)));
      found.familiarity[i] = own / (own + gap);
    }
    return found;
  }

  [[nodiscard]] Opinion opinion(const Mat& prepared, Codes& codes) const {
    if (!std::isnan(prepared.sum())) {
      return opinion_of_whole(prepared, {}, codes);
    }
    const Mat whole = completed(prepared, atoms_);
    return opinion_of_whole(whole.array().isFinite().select(whole, 0),
                            prepared.array().isNaN().cast<std::uint8_t>(), codes);
  }

  /// The atoms have `imputed` some values, which then leave no residual.
  [[nodiscard]] Opinion opinion_of_whole(const Mat& rows, const Mask& imputed, Codes& codes) const {
    const Comparison samples = span_->compare(placed(rows));
    const auto scores_by = [&](const char* name, const Mat& kernel) {
      const Mat& weights = state.get(name, owners_.count, atoms_.rows());
      return Mat(times_t(kernel, weights).array() + 1 / static_cast<float>(owners_.count));
    };
    const Mat linear = scores_by("linear_weights", linear_kernel(samples));
    Opinion found = code(samples, distances(samples, linear), codes);
    if (state.has("gaussian_weights")) {
      const Row shares = state.get("shares", 1, 3);
      found.values = shares[0] * found.values + shares[1] * linear +
                     shares[2] * scores_by("gaussian_weights", gaussian_kernel(samples));
    }
    for (Index i = 0; i < imputed.rows(); ++i) {
      const float known = (imputed.row(i).array() > 0).select(0, rows.row(i)).norm();
      found.residual[i] *= known > 0 ? rows.row(i).norm() / known : 1;
    }
    return found;
  }

  LclrdOptions options_;
  Preprocessing preprocessing_;
  const Mat& atoms_;
  Classes owners_;
  const Mat& axes_;
  /// The atoms with their nuisances shrunk, if they have any.
  State placed_;
  std::shared_ptr<const Span> span_;
  std::optional<PooledBasis> basis_;
};

Candidate fit_once(const View& view, const Choices& choices, const Examples& examples) {
  const Method& method = find_method(LclrdOptions::method);
  Indices order; // of the atoms, which go class by class
  for (const Indices& members : examples.classes.members()) {
    order.insert(order.end(), members.begin(), members.end());
  }
  const DataStats stats = stats_of(examples, order);
  const Classes classes = examples.classes.subset(order);
  const Settings settings = method.resolve_defaults(choices, stats);
  const LclrdOptions options = lclrd_options(settings);
  std::optional<FittedEstimator> estimator;
  State state;
  if (view.describe && chosen<RepairScope>(options.repair_scope) == RepairScope::none) {
    state = Preprocessing::learn(options, examples.samples, order);
    const Preprocessing preprocessing(options, state, stats.features);
    state.add(atom_state({preprocessing.apply(examples.samples, order), classes}));
  } else {
    const Examples plain{examples.samples, examples.classes, examples.repairable};
    state = estimator.emplace(FittedEstimator::fit(method, choices, plain, order)).state;
  }
  Mat axes(0, stats.features);
  if (const Indices& rows = examples.augmented_rows; !rows.empty()) {
    const Preprocessing preprocessing(options, state, stats.features);
    axes = nuisance_axes(preprocessing.apply(examples.augmented) -
                             preprocessing.apply(examples.samples, rows),
                         state.get("atoms"), Random(*options.seed));
  }
  state.put("nuisance_axes", axes);
  const auto expert = std::make_shared<SpanExpert>(settings, stats, state);
  expert->estimator = std::move(estimator);
  Candidate candidate = expert->fit(classes.groups, *options.vote);
  candidate.member = {view, expert};
  Indices places(order.size());
  for (Index k = 0; const Index row : order) {
    places[row] = k++;
  }
  candidate.select(places);
  return candidate;
}

} // namespace

bool suits_span(const Settings& given, Index samples) {
  constexpr Index most_samples = 2500; // the time grows with their cube

  // Other values of these settings change the atoms or the coder, and then folds are needed.
  const Settings plain{{"atoms_per_class", {}},
                       {"alpha", 0.0},
                       {"gamma", 0.0},
                       {"rounds", 1},
                       {"coder", "shortlist"}};
  const LclrdOptions options = lclrd_options(given);
  const Settings values = values_of(LclrdOptions(options).fields());
  return samples <= most_samples && values.at("metric") != Value("slsda") &&
         (!given.contains("n_neighbors") || *options.n_neighbors <= longest_shortlist) &&
         std::ranges::all_of(plain, [&](const auto& entry) {
           return !given.contains(entry.first) || values.at(entry.first) == entry.second;
         });
}

Candidate fit_span(const View& view, const Choices& given, const Examples& examples) {
  // Sound samples leave less of their variance unexplained, and few gain so much by a repair.
  constexpr float suspect_share = 0.3F;
  constexpr double clear_gain = 0.01;
  Choices choices = given;
  const bool is_table = DataStats{.features = view.features}.is_table();
  choices.suggested.insert(
      {{"alpha", 0.0}, {"metric", is_table ? "mixed" : "lda"}, {"shrinkage", 0.1}});

  Candidate first = fit_once(view, choices, examples);
  const Expert& expert = *first.member.expert;
  const LclrdOptions options = lclrd_options(expert.settings);
  const Indices tested = testable_rows(examples.classes);
  if (view.describe || choices.given.contains("repair_scope") || !*options.tune || tested.empty() ||
      chosen<RepairScope>(options.repair_scope) == RepairScope::none) {
    return first;
  }
  first.member.tuned = {{"repair_scope", *options.repair_scope}};
  const auto loss_of = [&](const Candidate& one) {
    return brier_losses(take_rows(one.values[0], tested), take(examples.classes.of, tested));
  };
  if (std::pow(quantile(first.residual, 0.5F), 2) <
      suspect_share * total_variance(expert.state.get("atoms"))) {
    return first;
  }
  choices.given["repair_scope"] = "all";
  Candidate repaired = fit_once(view, choices, examples);
  repaired.member.tuned = {{"repair_scope", "all"}};
  const Eigen::ArrayXd gains = loss_of(first) - loss_of(repaired);
  const double error =
      std::sqrt((gains - gains.mean()).square().mean() / static_cast<double>(gains.size()));
  return gains.mean() > clear_gain + error ? repaired : first;
}

std::shared_ptr<const Expert> span_expert(const Settings& settings, const DataStats& stats,
                                          const State& state,
                                          std::optional<FittedEstimator> estimator) {
  const auto expert = std::make_shared<SpanExpert>(settings, stats, state);
  expert->estimator = std::move(estimator);
  return expert;
}

} // namespace vicinal
