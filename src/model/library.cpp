// The training samples as a library: its hit list, and mixtures of its substances.
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "solvers/coding/partial.hpp"
#include "numeric/curves.hpp"
#include "kinds/signal/signal.hpp"
#include "kinds/signal/units.hpp"
#include "model/model_impl.hpp"
#include "pipeline/batches.hpp"

namespace vicinal {
namespace {

Examples references_of(const Model::Impl& model) {
  if (!model.support.state.has("classes")) {
    fail("this model keeps no labelled samples to compare with; train one with lclrd");
  }
  return model.support.examples(std::ssize(model.classes));
}

/// Absorbances add up, and transmittances do not.
Mat additive(const Model::Impl& model, const Mat& signals) {
  return converted_values(signals, model.schema.units.background.value_or(0), 0);
}

const Unmixer& unmixer_of(const Model::Impl& model) {
  if (model.support.input.type != InputKind::Type::signal) {
    fail("unmixing needs a model of signals; if the samples are spectra, set shape=signal");
  }
  return model.unmixer.get([&] {
    const Examples references = references_of(model);
    return Unmixer(additive(model, references.samples), references.classes,
                   peak_width(references.samples, model.support.state));
  });
}

Mat in_place(const Model::Impl& model, const Mat& signals) {
  const FittedKind& kind = *model.pipeline.kind;
  const Row shifts = kind.registered(kind.first_hypothesis(signals)).poses.col(0);
  // A smaller one may come from two bands that overlap.
  const float least = peak_width(signals, model.support.state);
  return additive(model, shifted_rows(signals, (shifts.array().abs() > least).select(shifts, 0)));
}

void for_mixtures(const Model::Impl& model, MatrixView samples,
                  const std::function<void(Index, const Row&, const Mixture&)>& step) {
  const Unmixer& unmixer = unmixer_of(model);
  for_batches(mapped(samples), model.query_rows(samples), [&](Index row, const Mat& batch) {
    for (const Mixture& mixture : unmixer(in_place(model, batch))) {
      step(row++, unmixer.shares(mixture), mixture);
    }
  });
}

} // namespace

std::vector<std::vector<Match>> Model::matches(MatrixView samples, Index count,
                                               const Context& context) const {
  const RunScope scope(context);
  if (count < 1) {
    fail<OptionError>("the number of matches must be at least 1, and not ", count);
  }
  const Examples references = references_of(*impl_);
  if (references.samples.rows() < impl_->index.lines.rows()) {
    announce(concat("the matches are among the ", references.samples.rows(),
                    " training samples that the model keeps"));
  }
  const HitList& hit_list =
      impl_->hit_list.get([&] { return HitList(impl_->pipeline, references.samples); });
  const Indices rows = impl_->query_rows(samples);
  std::vector<std::vector<Match>> found(rows.size());
  for_batches(mapped(samples), rows, [&](Index first, const Mat& batch) {
    const Mat similarities = hit_list.similarities(batch);
    for (Index i = 0; i < batch.rows(); ++i) {
      for (const Index k : most_alike(similarities.row(i), count)) {
        found[first + i].push_back({references.name_of(k), classes()[references.classes.of[k]],
                                    std::clamp(similarities(i, k), -1.0F, 1.0F)});
      }
    }
  });
  return found;
}

Mixtures Model::unmix(MatrixView samples, const Context& context) const {
  const RunScope scope(context);
  const Index rows = std::ssize(impl_->query_rows(samples));
  Mixtures found{exported(Mat::Zero(rows, std::ssize(classes()))), std::vector<float>(rows)};
  for_mixtures(*impl_, samples, [&](Index row, const Row& shares, const Mixture& mixture) {
    mapped(found.shares).row(row) = shares;
    found.unexplained[row] = mixture.unexplained;
  });
  return found;
}

std::vector<Note> mixture_notes(const Model& model, MatrixView samples,
                                const std::function<std::string(Index)>& name_of,
                                const Context& context) {
  const Model::Impl& impl = Model::Impl::of(model);
  if (model.schema().axis.empty() || impl.support.input.type != InputKind::Type::signal ||
      model.classes().empty()) {
    return {};
  }
  const RunScope scope(context);
  std::vector<Labels> parts(samples.rows);
  for_mixtures(impl, samples, [&](Index row, const Row& shares, const Mixture& mixture) {
    for (const Index c : most_alike(shares, mixture.gain >= 2 ? 3 : 0)) {
      if (shares[c] >= 0.1F) {
        parts[row].push_back(model.classes()[c]);
      }
    }
  });
  Labels mixed;
  for (Index row = 0; row < samples.rows; ++row) {
    if (parts[row].size() > 1) {
      mixed.push_back(concat(name_of(row), " (", listed(parts[row]), ")"));
    }
  }
  if (mixed.empty()) {
    return {};
  }
  return {{Note::Type::warning,
           Message(mixed.size(), mixed.size() > 1 ? " samples look" : " sample looks",
                   " like a mixture, whose shares unmix gives: ", listed(mixed, 5))}};
}

Parts parts_of(const Model& model, const Row& signal) {
  const Model::Impl& impl = Model::Impl::of(model);
  const Unmixer& unmixer = unmixer_of(impl);
  const Mat moved = in_place(impl, signal);
  const Mixture mixture = unmixer(moved).front();
  const Indices owners = references_of(impl).classes.of;
  Parts parts{interpolated(moved), {}, unmixer.shares(mixture)};
  for (Index k = 0; const Index reference : mixture.references) {
    const Row own = unmixer.references().row(reference);
    parts.curves.try_emplace(owners[reference], Row::Zero(own.size())).first->second.array() +=
        mixture.amounts[k++] * (own.array() - own.minCoeff());
  }
  return parts;
}

} // namespace vicinal
