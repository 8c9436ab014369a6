#include "tasks/inspect/detector.hpp"

#include "numeric/plane.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/groups.hpp"
#include "tasks/task.hpp"

namespace vicinal {
namespace {

std::uint64_t print_of(const MatRef& samples, Index row) {
  return fingerprints(samples.middleRows(row, 1))[0];
}

/// With the value of each column that has only one, if the columns are standardised.
State scales_of(const CommonOptions& options, const MatRef& samples, const Indices& rows) {
  State scales = Preprocessing::learn(options, samples, rows);
  if (!scales.arrays().empty()) {
    const Mat own = take_rows(samples, rows);
    const Row least = own.colwise().minCoeff();
    scales.put(
        "constants",
        without_nan(Row((own.colwise().maxCoeff().array() == least.array()).select(least, NAN))));
  }
  return scales;
}

} // namespace

Indices drawn_from(const MatRef& samples, Indices rows, Index count) {
  if (std::ssize(rows) > count) {
    std::map<Index, std::uint64_t> prints;
    for (const Index i : rows) {
      prints[i] = print_of(samples, i);
    }
    std::ranges::stable_sort(rows, {}, [&](Index i) { return prints[i]; });
    rows.resize(count);
    std::ranges::sort(rows);
  }
  return rows;
}

Detector::Detector(const Kind& kind, const CommonOptions& options, const Examples& good,
                   const Indices& rows, Index most_kept)
    : scales_(kind.has_nuisances ? State() : scales_of(options, good.samples, rows)) {
  const DetectorConfig config = kind.detector_config(options, scales_);
  State errors;
  errors.put("references/count",
             Mat{{static_cast<float>(std::min(config.most_references, most_kept))}});
  open(config, good, rows, errors, true);
}

Detector::Detector(const Kind& kind, const CommonOptions& options, const Examples& good,
                   const Indices& rows, const State& state)
    : scales_(state.within("")) {
  open(kind.detector_config(options, scales_), good, rows, state.below("errors/"), false);
  offset = state.has("threshold/offset") ? state.get("threshold/offset", 1, 1)(0, 0) : 0;
  const State stored = state.within("standards/");
  if (!std::ranges::all_of(z_scores, [&](const ZScore& one) { return stored.has(one.name); })) {
    z_scores = learned(z_scores, measures_of(good.samples, rows));
  }
  for (ZScore& one : z_scores) {
    // A measure that came after a file leaves its scores alone, but for what is far out.
    const Row own = stored.has(one.name)
                        ? Row(stored.get(one.name))
                        : Row{{one.middle, one.spread, &one == z_scores.data() ? 1.0F : 0.0F}};
    one = {one.name, one.is_level, own[2], one.slack, own[0], own[1]};
  }
}

void Detector::open(const DetectorConfig& config, const Examples& good, const Indices& rows,
                    const State& errors, bool learns) {
  // As logarithms. A view that only helps a better one is to raise an alarm for gross faults alone.
  constexpr float slack_of_levels = 0.04F;
  constexpr float slack_of_errors = 0.3F;
  constexpr float slack_of_helpers = 0.6F;
  learned_.add(errors.within("references/"), "references/");
  const float count =
      errors.has("references/count") ? errors.get("references/count", 1, 1)(0, 0) : INFINITY;
  if (count < 2) {
    malformed();
  }
  const Indices chosen =
      drawn_from(good.samples, rows, std::lround(std::min(count, static_cast<float>(rows.size()))));
  references_ = take_rows(good.samples, chosen);
  const State placing = learns && config.learn_registration ? config.learn_registration(references_)
                                                            : errors.within("registration/");
  learned_.add(placing, "registration/");
  if (config.registration && !placing.arrays().empty()) {
    registration_ = config.registration(placing);
    for_batches(good.samples, chosen, [&](Index first, const Mat& batch) {
      references_.middleRows(first, batch.rows()) = (*registration_)(batch).samples;
    });
  }
  Indices groups;
  std::ranges::transform(chosen, std::back_inserter(groups),
                         [&](Index i) { return good.classes.group_of(i); });
  for (const Inspected& view : config.views) {
    // A file has only the views that its release had.
    const State own = errors.within(view.name + "/");
    if (learns || scorers_.empty() || !own.arrays().empty() || errors.arrays().empty()) {
      scorers_.emplace_back(view, viewed(references_), groups, own);
      const float slack = view.weight > 0 && view.weight < 1 ? slack_of_helpers : slack_of_errors;
      z_scores.push_back({view.name, false, view.weight, slack});
      z_scores.push_back({view.name + ".peak", false, 0, slack});
    }
  }
  levels_ = config.levels;
  const Index levels = (levels_ ? levels_(references_.topRows(1)).cols() : 0) +
                       (registration_ ? Registration::move_count : 0);
  for (const Index k : all_indices(levels)) {
    z_scores.push_back({concat("level.", k), true, 0, slack_of_levels});
  }
  for (const Index i : rows) {
    const auto twin = std::ranges::lower_bound(chosen, i);
    const Scorer::Origin origin{good.classes.group_of(i), twin != chosen.end() && *twin == i
                                                              ? std::optional(twin - chosen.begin())
                                                              : std::nullopt};
    origins_.emplace(print_of(good.samples, i), origin);
  }
}

State Detector::state() const {
  State state = scales_;
  state.put("threshold/offset", Mat{{offset}});
  state.add(learned_, "errors/");
  for (const Scorer& scorer : scorers_) {
    state.add(scorer.learned(), "errors/" + scorer.inspected().name + "/");
  }
  for (const ZScore& one : z_scores) {
    state.put("standards/" + one.name, Mat{{one.middle, one.spread, one.weight}});
  }
  return state;
}

Detector::Found Detector::measured(const Mat& given) const {
  constexpr float least_error = 1e-3F; // of the usual one, where a sample is rebuilt exactly
  std::vector<Scorer::Origin> origins;
  for (const std::uint64_t print : fingerprints(given)) {
    origins.push_back(origins_.contains(print) ? origins_.at(print) : Scorer::Origin());
  }
  const auto registered = registration_ ? (*registration_)(given) : Registration::Found();
  const Mat& samples = registration_ ? registered.samples : given;
  Found all{Mat(samples.rows(), 0), {}, registered.moves};
  for (const Scorer& scorer : scorers_) {
    auto [errors, sizes, misfits] = scorer(samples, origins);
    all.misfits = all.maps.empty() ? misfits : all.misfits;
    all.measures = hstack(all.measures, Mat(sizes.array().max(least_error).log()));
    all.maps.push_back(std::move(errors));
  }
  if (levels_) {
    all.measures = hstack(all.measures, levels_(samples));
  }
  if (registration_) {
    all.measures = hstack(all.measures, all.moves);
  }
  return all;
}

Mat Detector::measures_of(const MatRef& samples, const Indices& rows) const {
  Mat measures(std::ssize(rows), std::ssize(z_scores));
  for_batches(samples, rows, [&](Index first, const Mat& batch) {
    measures.middleRows(first, batch.rows()) = measured(batch).measures;
  });
  return measures;
}

std::vector<Detector::Assessment> Detector::assess(const Mat& samples,
                                                   const std::optional<ImageShape>& grid) const {
  const Found found = measured(samples);
  const Index errors = 2 * std::ssize(scorers_);
  const Row all = excesses(found.measures, z_scores);
  const Row of_errors =
      excesses(found.measures.leftCols(errors), {z_scores.begin(), z_scores.begin() + errors});
  const Mat alone = excesses_alone(found.measures, z_scores);
  const float alike = scales_.arrays().empty() ? 1 : 0;
  std::vector<Assessment> each;
  for (Index i = 0; i < samples.rows(); ++i) {
    each.push_back({all[i] - offset,
                    of_errors[i] - offset,
                    alone.row(i).tail(alone.cols() - errors).array() - offset,
                    {},
                    0,
                    alike * found.misfits[i],
                    alike * scorers_.front().usual_misfit()});
    if (grid) {
      join_maps(found, i, *grid, each.back());
    }
  }
  return each;
}

ImageShape Detector::grid(float least_weight) const {
  ImageShape finest = scorers_.front().grid();
  for (std::size_t v = 0; const Scorer& scorer : scorers_) {
    if (z_scores[2 * v++].weight >= least_weight && scorer.grid().size() > finest.size()) {
      finest = scorer.grid();
    }
  }
  return finest;
}

/// Where a view stands far out, it counts for more.
void Detector::join_maps(const Found& found, Index row, const ImageShape& grid,
                         Assessment& own) const {
  constexpr float rare = 3; // in spreads
  Row squares = Row::Zero(grid.size());
  Row usual = Row::Constant(grid.size(), std::numeric_limits<float>::min());
  float limits = 0;
  float units = std::numeric_limits<float>::min();
  for (Index v = 0; const Scorer& scorer : scorers_) {
    const float weight = v == 0 || scorer.grid().size() > 1 ? z_scores[2 * v].weight : 0;
    const ZScore& peak = z_scores[2 * v + 1];
    // Each counts as a share of its usual peak, or the view with the longest tail would decide.
    const float unit = weight * std::exp(-2 * peak.middle);
    if (weight > 0) {
      Row errors = found.maps[v].row(row);
      if (registration_ && scorer.inspected().is_registered) {
        errors = registration_->moved_back(errors, scorer.grid(), found.moves.row(row));
      }
      errors = scorer.grid() == grid ? errors : resized(errors.data(), scorer.grid(), grid);
      const Row shares =
          unit * ((errors.array().max(1.0F).log() - peak.middle) / peak.spread - rare).max(1.0F);
      squares += shares.cwiseProduct(errors.cwiseAbs2());
      usual += shares;
    }
    limits += weight * std::exp(2 * rare * peak.spread);
    units += unit;
    ++v;
  }
  own.errors = squares.cwiseQuotient(usual).cwiseSqrt();
  own.limit = std::sqrt(limits / units);
}

} // namespace vicinal
