// The rivals that regress on the training samples themselves.
#include "base/parallel.hpp"
#include "methods/methods.hpp"
#include "methods/residual.hpp"
#include "numeric/neighbours.hpp"
#include "numeric/subspace.hpp"
#include "solvers/coding/representation.hpp"
#include "vicinal/baselines.hpp"

namespace vicinal {
namespace {

using Rule = ResidualPredictor::Rule;

Dictionary sample_dictionary(const CommonOptions& options, const Training& training) {
  return cluster_classes(on_sphere(training.samples, options), training.classes,
                         training.classes.largest(), 0);
}

void resolve_lrc(LrcOptions& options, const DataStats& stats) {
  // A class that spans the whole space would fit any sample.
  resolve(options.atoms_per_class,
          static_cast<int>(std::min(stats.largest_class, (stats.features + 1) / 2)));
  resolve_atoms(options.atoms_per_class, stats);
}

/// Least squares on a class's samples is a projection on their principal axes.
State learn_lrc(const LrcOptions& options, Training& training) {
  const auto members = training.classes.members();
  std::vector<Mat> bases(members.size());
  parallel_for(training.classes.count, [&](Index c) {
    const Mat own = on_sphere(take_rows(training.samples, members[c]), options);
    const MatD axes = principal_axes(own.cast<double>()).vectors;
    bases[c] = Mat::Zero(std::clamp<Index>(axes.rows(), 1, *options.atoms_per_class), own.cols());
    if (axes.rows() > 0) {
      bases[c] = axes.topRows(bases[c].rows()).cast<float>();
      fix_signs(bases[c]);
    }
  });
  return atom_state(join_classes(bases));
}

State learn_crc(const CrcOptions& options, Training& training) {
  State state = atom_state(sample_dictionary(options, training));
  state.put("analysis", ridge_dual(state.get("atoms"), *options.ridge));
  return state;
}

Method lrc_method() {
  return make_method<LrcOptions>({
      .summary = "linear regression classification",
      .resolve_defaults = resolve_lrc,
      .search = [](const LrcOptions&,
                   const DataStats& stats) { return Search{power_stage(stats)}; },
      .learn = learn_lrc,
      .make_predictor = predictor_by<LrcOptions>([](const LrcOptions&) { return Rule{}; }),
  });
}

Method crc_method() {
  return make_method<CrcOptions>({
      .summary = "collaborative representation classification",
      .stages = {{grid({{"ridge", {1e-3, 0.1, 1.0}}})}},
      .learn = learn_crc,
      .make_predictor =
          predictor_by<CrcOptions>([](const CrcOptions&) { return Rule{.relative = true}; }),
  });
}

Search search_src(const SrcOptions& options, const DataStats& stats) {
  return {
      preprocessing_stage(stats),
      {*options.error_term ? grid({{"beta", {2.0, 40.0}}}) : grid({{"sparsity", {0.01, 0.05}}})}};
}

Rule src_rule(const SrcOptions& options) {
  return {.sparsity = *options.sparsity,
          .beta = *options.error_term ? std::optional(*options.beta) : std::nullopt,
          .max_sweeps = *options.max_iter};
}

Method src_method() {
  return make_method<SrcOptions>({
      .summary = "sparse representation classification",

      .search = search_src,
      .learn = [](const SrcOptions& options,
                  Training& training) { return atom_state(sample_dictionary(options, training)); },
      .make_predictor = predictor_by(src_rule),
  });
}

State learn_lrr(const LrrOptions& options, Training& training) {
  State state;
  if (training.classes.count > 0) {
    state = atom_state(sample_dictionary(options, training));
  } else {
    state.put("atoms", on_sphere(training.samples, options));
  }
  auto [found, outcome] =
      Representation::learn(state.get("atoms"), *options.beta, *options.rank, *options.max_iter);
  training.record("representation", outcome);
  state.put("axes", std::move(found.axes));
  state.put("axis_costs", Mat(found.costs));
  state.put("axis_codes", std::move(found.codes));
  return state;
}

std::unique_ptr<Predictor> lrr_predictor(const LrrOptions& options, const DataStats& stats,
                                         const State& state) {
  const Mat& atoms = sphere_atoms(options, stats, state);
  const Mat& axes = state.get("axes", State::any, atoms.cols());
  const Representation representation{axes, state.get("axis_costs", 1, axes.rows()),
                                      state.get("axis_codes", axes.rows(), atoms.rows())};
  const auto coder = [representation, beta = *options.beta](const Mat& points) {
    return representation.code(points, beta);
  };
  return std::make_unique<ResidualPredictor>(options, stats, state,
                                             Rule{.relative = true, .coder = coder});
}

Method lrr_method() {
  return make_method<LrrOptions>({
      .summary = "low-rank representation",
      .needs_labels = false,
      .resolve_defaults =
          [](LrrOptions& options, const DataStats& stats) {
            // Below 1, a sample that is like no other counts as error. Few samples need more, as
            // each direction that tells them apart rests on one or two.
            resolve(options.beta,
                    stats.classes > 0 ? std::max(3.0, 30 / std::sqrt(stats.samples)) : 0.6);
            if (stats.classes == 0) { // subspaces pass through 0
              resolve(options.scaling, "unit");
            }
          },
      .stages = {{grid({{"beta", {0.6, 15.0}}})}},
      .learn = learn_lrr,
      .make_predictor = lrr_predictor,
  });
}

std::unique_ptr<Predictor> lcc_predictor(const LccOptions& options, const DataStats& stats,
                                         const State& state) {
  const Mat& atoms = sphere_atoms(options, stats, state);
  const auto coder = [&atoms,
                      lasso = LassoCoder::of_atoms(atoms, *options.sparsity, {*options.max_iter})](
                         const Mat& points) {
    return lasso.code(times_t(points, atoms), NeighbourSearch(atoms).squared_distances(points))
        .codes;
  };
  return std::make_unique<ResidualPredictor>(options, stats, state, Rule{.coder = coder});
}

Method lcc_method() {
  return make_method<LccOptions>({
      .summary = "local coordinate coding",
      .resolve_defaults =
          [](LccOptions& options, const DataStats& stats) {
            resolve_atoms(options.atoms_per_class, stats);
          },
      .stages = {{grid({{"sparsity", {0.003, 0.1}}})}},
      .learn =
          [](const LccOptions& options, Training& training) {
            return atom_state(cluster_classes(on_sphere(training.samples, options),
                                              training.classes, *options.atoms_per_class,
                                              *options.seed));
          },
      .make_predictor = lcc_predictor,
  });
}

} // namespace

std::vector<Method> regression_methods() {
  return {lrc_method(), crc_method(), src_method(), lrr_method(), lcc_method()};
}

} // namespace vicinal
