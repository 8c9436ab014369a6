#include "tasks/classify/library/library.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "numeric/curves.hpp"
#include "numeric/units.hpp"
#include "pipeline/batches.hpp"
#include "solvers/coding/partial.hpp"
#include "tasks/answers.hpp"

namespace vicinal {
namespace {

Examples references_of(const Classifier& model) {
  if (!model.support.has_classes()) {
    fail("this model keeps no labelled samples to compare with; train one with lclrd");
  }
  return model.kept();
}

/// Absorbances add up, and transmittances do not. Reflectances do where substances lie side by
/// side, and else their logarithms. So each rule is the background that it converts from, or 0.
std::vector<double> mixing_rules(const Classifier& model) {
  const Units& units = model.schema.units;
  const double background = units.background.value_or(0);
  return background > 0 && units.values != "transmittance" ? std::vector{background, 0.0}
                                                           : std::vector{background};
}

const std::vector<Unmixer>& unmixers_of(const Classifier& model) {
  return model.unmixers.get([&] {
    const auto width = model.kind->peak_width(model.support.state);
    if (!width) {
      fail("unmixing needs a model of signals; if the samples are spectra, set shape=signal");
    }
    const Examples references = references_of(model);
    std::vector<Unmixer> all;
    for (const double rule : mixing_rules(model)) {
      all.emplace_back(converted_values(references.samples, rule, 0), references.classes, *width);
    }
    return all;
  });
}

struct Unmixed {
  const Unmixer* unmixer;
  /// In place, and as that takes it.
  Row signal;
  Mixture mixture;

  [[nodiscard]] Row shares() const { return unmixer->shares(mixture); }
};

/// Each by the rule that explains it best.
std::vector<Unmixed> unmixed(const Classifier& model, const Mat& signals) {
  const std::vector<Unmixer>& unmixers = unmixers_of(model);
  const FittedKind& kind = *model.ensemble.kind;
  const Row shifts = kind.registered(kind.first_hypothesis(signals)).poses.col(0);
  // A smaller one may come from two bands that overlap.
  const float least = model.kind->peak_width(model.support.state).value();
  const Mat moved = shifted_rows(signals, (shifts.array().abs() > least).select(shifts, 0));
  std::vector<Unmixed> best(signals.rows());
  for (std::size_t r = 0; const double rule : mixing_rules(model)) {
    const Mat own = converted_values(moved, rule, 0);
    for (Index i = 0; const Mixture& mixture : unmixers[r](own)) {
      if (r == 0 || mixture.unexplained < best[i].mixture.unexplained) {
        best[i] = {&unmixers[r], own.row(i), mixture};
      }
      ++i;
    }
    ++r;
  }
  return best;
}

} // namespace

std::vector<std::vector<Match>> find_matches(const Classifier& model, MatrixView samples,
                                             Index count) {
  if (count < 1) {
    fail<OptionError>("the number of matches must be at least 1, and not ", count);
  }
  const Queries queries(model, samples);
  samples = queries.view();
  const Examples references = references_of(model);
  if (references.samples.rows() < model.ledger.size()) {
    announce(concat("the matches are among the ", references.samples.rows(),
                    " training samples that the model keeps"));
  }
  const HitList& hit_list = model.hit_list.get([&] {
    return HitList(*model.ensemble.kind, views_of(*model.kind, model.support.state, false),
                   model.values().preprocessing, references.samples);
  });
  std::vector<std::vector<Match>> found(samples.rows);
  for_batches(mapped(samples), all_indices(samples.rows), [&](Index first, const Mat& batch) {
    const Mat similarities = hit_list.similarities(batch);
    for (Index i = 0; i < batch.rows(); ++i) {
      for (const Index k : most_alike(similarities.row(i), count)) {
        found[first + i].push_back({references.name_of(k), model.classes[references.classes.of[k]],
                                    std::clamp(similarities(i, k), -1.0F, 1.0F)});
      }
    }
  });
  return found;
}

Mixtures find_mixtures(const Classifier& model, MatrixView samples) {
  const Queries queries(model, samples);
  samples = queries.view();
  Mixtures found{exported(Mat::Zero(samples.rows, std::ssize(model.classes))),
                 std::vector<float>(samples.rows, 1)};
  std::ignore = unmixers_of(model);
  Indices rows;
  std::ranges::set_difference(all_indices(samples.rows), flat_rows(model, mapped(samples)),
                              std::back_inserter(rows));
  for_batches(mapped(samples), rows, [&](Index k, const Mat& batch) {
    for (const Unmixed& one : unmixed(model, batch)) {
      mapped(found.shares).row(rows[k]) = one.shares();
      found.unexplained[rows[k++]] = one.mixture.unexplained;
    }
  });
  return found;
}

void share_among_parts(const Classifier& model, const Mat& signals, Findings& found) {
  constexpr float least_rival = 0.05F; // of the best score: a part leaves more of a trace
  constexpr float least_gain = 2;      // one class alone would leave so many times more unexplained
  constexpr float least_share = 0.1F;
  constexpr Index most_named = 3;
  if (model.schema.axis.empty() || !model.kind->peak_width(model.support.state)) {
    return;
  }
  Indices rows = all_indices(signals.rows());
  std::erase_if(rows, [&](Index i) {
    const Row best = found.scores(i, most_alike(found.scores.row(i), 2));
    return best[0] > 0 && best[1] < least_rival * best[0];
  });
  found.parts.resize(signals.rows());
  for (Index k = 0; const Unmixed& one : rows.empty() ? std::vector<Unmixed>()
                                                      : unmixed(model, take_rows(signals, rows))) {
    const Index i = rows[k++];
    const Row shares = one.shares();
    Indices parts = most_alike(shares, one.mixture.gain >= least_gain ? most_named : 0);
    std::erase_if(parts, [&](Index c) { return shares[c] < least_share; });
    if (parts.size() > 1) {
      // As far towards the shares as leaves the answer first.
      constexpr float short_of_a_tie = 0.99F;
      auto odds = found.probabilities.row(i);
      const Index answer = argmax(found.scores, i);
      const Eigen::ArrayXf leads = odds[answer] - odds.array();
      const Eigen::ArrayXf falls = leads - (shares[answer] - shares.transpose().array());
      const float step = short_of_a_tie * (falls > leads).select(leads / falls, 1).minCoeff();
      odds += step * (shares - odds);
      found.parts[i] = parts;
    }
  }
}

Parts parts_of(const Classifier& model, const Row& signal) {
  const auto [unmixer, moved, mixture] = unmixed(model, signal).front();
  const Indices owners = references_of(model).classes.of;
  Parts parts{interpolated(moved), {}, unmixer->shares(mixture)};
  for (Index k = 0; const Index reference : mixture.references) {
    const Row own = unmixer->references().row(reference);
    parts.curves.try_emplace(owners[reference], Row::Zero(own.size())).first->second.array() +=
        mixture.amounts[k++] * (own.array() - own.minCoeff());
  }
  return parts;
}

} // namespace vicinal
