#include "tasks/classify/library/library.hpp"

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "numeric/curves.hpp"
#include "numeric/units.hpp"
#include "pipeline/batches.hpp"
#include "solvers/coding/partial.hpp"

namespace vicinal {
namespace {

Examples references_of(const Classifier& model) {
  if (!model.support.has_classes()) {
    fail("this model keeps no labelled samples to compare with; train one with lclrd");
  }
  return model.kept();
}

/// Absorbances add up, and transmittances do not.
Mat additive(const Classifier& model, const Mat& signals) {
  return converted_values(signals, model.schema.units.background.value_or(0), 0);
}

const Unmixer& unmixer_of(const Classifier& model) {
  return model.unmixer.get([&] {
    const auto width = model.kind->peak_width(model.support.state);
    if (!width) {
      fail("unmixing needs a model of signals; if the samples are spectra, set shape=signal");
    }
    const Examples references = references_of(model);
    return Unmixer(additive(model, references.samples), references.classes, *width);
  });
}

Mat in_place(const Classifier& model, const Mat& signals) {
  const FittedKind& kind = *model.pipeline.kind;
  const Row shifts = kind.registered(kind.first_hypothesis(signals)).poses.col(0);
  // A smaller one may come from two bands that overlap.
  const float least = model.kind->peak_width(model.support.state).value();
  return additive(model, shifted_rows(signals, (shifts.array().abs() > least).select(shifts, 0)));
}

void for_mixtures(const Classifier& model, const MatRef& samples,
                  const std::function<void(Index, const Row&, const Mixture&)>& step) {
  const Unmixer& unmixer = unmixer_of(model);
  for_batches(samples, all_indices(samples.rows()), [&](Index row, const Mat& batch) {
    for (const Mixture& mixture : unmixer(in_place(model, batch))) {
      step(row++, unmixer.shares(mixture), mixture);
    }
  });
}

} // namespace

std::vector<std::vector<Match>> find_matches(const Classifier& model, MatrixView samples,
                                             Index count) {
  if (count < 1) {
    fail<OptionError>("the number of matches must be at least 1, and not ", count);
  }
  check_queries(model, samples);
  const Examples references = references_of(model);
  if (references.samples.rows() < model.ledger.size()) {
    announce(concat("the matches are among the ", references.samples.rows(),
                    " training samples that the model keeps"));
  }
  const HitList& hit_list =
      model.hit_list.get([&] { return HitList(model.pipeline, references.samples); });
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
  check_queries(model, samples);
  Mixtures found{exported(Mat::Zero(samples.rows, std::ssize(model.classes))),
                 std::vector<float>(samples.rows)};
  for_mixtures(model, mapped(samples), [&](Index row, const Row& shares, const Mixture& mixture) {
    mapped(found.shares).row(row) = shares;
    found.unexplained[row] = mixture.unexplained;
  });
  return found;
}

std::optional<Message> Classifier::remark(const MatRef& queries,
                                          const std::function<std::string(Index)>& name_of) const {
  constexpr float least_gain = 2; // one class alone would leave so many times more unexplained
  constexpr float least_share = 0.1F;
  constexpr Index most_named = 3;
  if (schema.axis.empty() || !kind->peak_width(support.state)) {
    return {};
  }
  std::vector<Labels> parts(queries.rows());
  for_mixtures(*this, queries, [&](Index row, const Row& shares, const Mixture& mixture) {
    for (const Index c : most_alike(shares, mixture.gain >= least_gain ? most_named : 0)) {
      if (shares[c] >= least_share) {
        parts[row].push_back(classes[c]);
      }
    }
  });
  Labels mixed;
  for (Index row = 0; row < queries.rows(); ++row) {
    if (parts[row].size() > 1) {
      mixed.push_back(concat(name_of(row), " (", listed(parts[row]), ")"));
    }
  }
  if (mixed.empty()) {
    return {};
  }
  return Message(mixed.size(), mixed.size() > 1 ? " samples look" : " sample looks",
                 " like a mixture, whose shares unmix gives: ", listed(mixed, 5));
}

Parts parts_of(const Classifier& model, const Row& signal) {
  const Unmixer& unmixer = unmixer_of(model);
  const Mat moved = in_place(model, signal);
  const Mixture mixture = unmixer(moved).front();
  const Indices owners = references_of(model).classes.of;
  Parts parts{interpolated(moved), {}, unmixer.shares(mixture)};
  for (Index k = 0; const Index reference : mixture.references) {
    const Row own = unmixer.references().row(reference);
    parts.curves.try_emplace(owners[reference], Row::Zero(own.size())).first->second.array() +=
        mixture.amounts[k++] * (own.array() - own.minCoeff());
  }
  return parts;
}

} // namespace vicinal
