// How a regressor learns from its samples, and adapts to those of the field.
#include "base/fail.hpp"
#include "base/number.hpp"
#include "pipeline/selection/groups.hpp"
#include "tasks/regress/references.hpp"
#include "tasks/regress/regressor.hpp"

namespace vicinal {
namespace {

Row in_order(Row values) {
  std::ranges::sort(values);
  return values;
}

/// The rows whose deviation, in the members' geometric mean, is `times_usual` the median one.
Indices strange_rows(const std::vector<Vote>& votes, float times_usual) {
  Row logs = Row::Zero(votes[0].opinion.residual.size());
  for (const Vote& vote : votes) {
    logs.array() += vote.opinion.residual.array().log() / static_cast<float>(votes.size());
  }
  const float limit = quantile(logs, 0.5F) + std::log(times_usual);
  Indices rows = all_indices(logs.size());
  std::erase_if(rows, [&](Index i) { return !(logs[i] > limit); });
  return rows;
}

/// The rows whose target is off its `found` value by far more than the others' are, and by more
/// than another instrument's slope could make it.
Indices slips_among(const Mat& found, const Mat& targets, Index t) {
  constexpr float times_median = 8;
  constexpr float least = 1.5F; // in deviations of the training values
  Indices rows = known_rows(targets, t);
  if (rows.size() < 3) {
    return {};
  }
  const Row gaps = (targets - found).col(t);
  const Row misses = (gaps.array() - quantile(Row(gaps(rows)), 0.5F)).abs();
  const float limit = std::max(times_median * quantile(Row(misses(rows)), 0.5F), least);
  std::erase_if(rows, [&](Index i) { return misses[i] <= limit; });
  return rows;
}

/// The `rows` whose reference values are certainly wrong, by a fit `with` them and one `without`. A
/// spectrum or a picture `shows_all` of a sample, where a table's columns may lack a cause.
Indices slips_in(const Validation& with, const Validation& without, const Indices& rows, Index t,
                 const Classes& classes, bool shows_all) {
  constexpr float foretold = 0.3F;
  constexpr Index most_unexplained = 2; // as when two are swapped; more are a population
  Indices slips;
  Indices refuted;
  for (const Index i : rows) {
    const Validation::Refutation refutation = without.refutation_of(i, t, with.values(i, t));
    if (refutation != Validation::Refutation::none) {
      (refutation == Validation::Refutation::refuted ? refuted : slips).push_back(i);
    }
  }
  if (shows_all && std::ssize(classes.subset(refuted).group_members()) <= most_unexplained) {
    slips.insert(slips.end(), refuted.begin(), refuted.end());
  }
  // Slips are rare. Several among a few runs are what an experiment has found.
  constexpr std::size_t samples_per_slip = 5;
  if (samples_per_slip * classes.subset(slips).group_members().size() > classes.of.size()) {
    return {};
  }
  // Far values that foretell each other are true.
  const Mat before = without.left_out().values;
  const Row gaps = (with.values - before)(slips, t);
  const Row moves = (with.left_out().values - before)(slips, t);
  return gaps.dot(moves) > foretold * gaps.squaredNorm() &&
                 classes.subset(slips).group_members().size() > 1
             ? Indices()
             : slips;
}

double mean_r2(const Validation& validation) {
  double sum = 0;
  for (Index t = 0; t < validation.values.cols(); ++t) {
    sum += validation.r2(t);
  }
  return sum / static_cast<double>(validation.values.cols());
}

void require_enough(const Mat& values, const Classes& classes, const Labels& names,
                    const std::string& method) {
  constexpr Index fewest = 3; // one to leave out, and two for a line
  for (Index t = 0; t < values.cols(); ++t) {
    const Indices rows = known_rows(values, t);
    const std::string which = values.cols() > 1 ? " with a value for " + names[t] : "";
    if (std::ssize(rows) < fewest) {
      fail(method, " needs at least ", fewest, " samples", which, ", and has ", rows.size(),
           rows.size() == 1 ? " sample" : " samples");
    }
    if (classes.subset(rows).group_members().size() < 2) {
      fail("the samples", which,
           " are all copies of one, or of one group, so none can be held out; add others");
    }
  }
}

} // namespace

void Regressor::fit(const Prepared& data, const Choices& choices) {
  const Examples examples = data.examples();
  settings = resolved(choices, stats_of(examples, all_indices(examples.samples.rows())));
  note_unheeded(choices, {"class_weight", "power", "tune", "skip"});
  refit(data);
}

Prepared Regressor::held() const {
  Prepared all = Task::held();
  all.numbers = references_;
  return all;
}

std::shared_ptr<const Unmoved> Regressor::unmoved(const Validation& validation) const {
  return std::make_shared<Unmoved>(kind, support.state,
                                   corrects() ? validation.as_targets(validation.values) : Mat());
}

Regressor::Attempt Regressor::attempt(const Examples& examples, const Mat& values) {
  Validation validation(values, examples.classes);
  const Learned learned = learn(examples, validation.as_targets(values));
  const Fusion fusion(unmoved(validation), learned);
  const std::vector<Vote> votes = votes_of(learned);
  validation.learn(fusion.fused(votes), learned, examples.classes, seed());
  return {validation, fusion, votes, report.tuned};
}

Regressor::Attempt Regressor::without_slips(const Examples& examples, Attempt first) {
  constexpr Index most_rounds = 3;
  constexpr Index fewest_specimens = 6; // of fewer, any may be the wrong one
  constexpr Index samples_per_slip = 4;
  for (Index round = 0; round < most_rounds; ++round) {
    const Mat& values = first.validation.values;
    Mat without_suspects = values;
    for (Index t = 0; t < values.cols(); ++t) {
      const Indices rows = first.validation.suspects(t, examples.classes);
      const Classes known = examples.classes.subset(known_rows(values, t));
      if (std::ssize(known.group_members()) >= fewest_specimens &&
          samples_per_slip * rows.size() <= known.of.size()) {
        without_suspects(rows, t).setConstant(NAN);
      }
    }
    const auto gaps = [](const Mat& own) { return own.array().isNaN().count(); };
    // Without all its suspects a fit looks better than it is, so one that has the acquitted ones
    // back must refute the others again.
    std::optional<Attempt> second;
    while (gaps(without_suspects) > gaps(values) &&
           (!second || gaps(without_suspects) < gaps(second->validation.values))) {
      second = attempt(examples, without_suspects);
      for (Index t = 0; t < values.cols(); ++t) {
        Indices rows = known_rows(values, t);
        std::erase_if(rows, [&](Index i) { return !std::isnan(without_suspects(i, t)); });
        without_suspects.col(t) = values.col(t);
        without_suspects(slips_in(first.validation, second->validation, rows, t, examples.classes,
                                  kind->has_nuisances),
                         t)
            .setConstant(NAN);
      }
    }
    if (!second || gaps(without_suspects) == gaps(values)) {
      break;
    }
    first = std::move(*second);
  }
  return first;
}

void Regressor::refit(const Prepared& data) {
  Examples given = data.examples();
  references_ = data.numbers;
  const Labels names = target_names();
  if (!data.is_each_apart() && join_replicates(given.samples, references_, given.classes) > 0) {
    note(Note::Type::decision,
         "samples with equal values are alike, so they are held out together, as ",
         given.classes.group_members().size(), " specimens");
  }
  require_enough(references_, given.classes, names, method->name);
  support = SupportSet::of(*kind, given, all_indices(given.samples.rows()), support.state);

  Attempt best = attempt(given, references_);
  // A narrow band may be the analyte's, so a training sample loses it only if that helps.
  constexpr float clearly_strange = 2;
  constexpr double clear_gain = 0.8;
  const Indices strange = strange_rows(best.left_out, clearly_strange);
  const Mat cleaned =
      strange.empty() ? Mat() : best.fusion.kind().despiked_at(given.samples, strange);
  bool is_cleaned = false;
  if (!strange.empty() && cleaned != given.samples) {
    Attempt other = attempt({cleaned, given.classes}, references_);
    is_cleaned = 1 - mean_r2(other.validation) < clear_gain * (1 - mean_r2(best.validation));
    best = is_cleaned ? std::move(other) : std::move(best);
  }
  if (Indices rows = strange; is_cleaned) {
    std::erase_if(rows, [&](Index i) { return cleaned.row(i) == given.samples.row(i); });
    note(Note::Type::decision, "took spikes or dead points out of ",
         rows.size() > 1 ? "the samples " : "the sample ", listed(take(data.shown_names(), rows)));
  }
  best =
      without_slips({is_cleaned ? MatRef(cleaned) : given.samples, given.classes}, std::move(best));

  validation_ = best.validation;
  fusion_ = best.fusion;
  report.tuned = best.tuned;
  report.given = references_.rows();
  report.validation_accuracy = mean_r2(validation_);
  const Found found = validation_.left_out();
  for (Index t = 0; t < references_.cols(); ++t) {
    const std::string which = references_.cols() > 1 ? " of " + names[t] : "";
    for (const Index i : known_rows(references_, t)) {
      if (std::isnan(validation_.values(i, t))) {
        note(Note::Type::warning, "left out the value", which, " of the sample ",
             data.shown_names()[i], ": it is ", references_(i, t),
             ", and the other samples point to ", with_digits(found.values(i, t), -3),
             "; check it");
      }
    }
    if (constexpr double next_to_nothing = 0.1; validation_.r2(t) < next_to_nothing) {
      note(Note::Type::warning, "on held-out samples the model", which,
           " is hardly better than their mean; check the numbers, and whether the samples show "
           "them");
    }
  }
  adapt_to_field(best.left_out);
}

void Regressor::adapt_to_field(const std::vector<Vote>& left_out) {
  constexpr Index enough_for_threshold = 10;
  constexpr float plainly_strange = 4;
  familiarities_ = in_order(validation_.left_out().familiarity);
  if (field_.rows() > 0) {
    std::vector<Vote> votes =
        fusion_.votes_on(fusion_.kind().despiked_at(field_, all_indices(field_.rows())));
    // The model would know a sample that it has since learned too well.
    const auto learned =
        left_out.empty() ? std::vector<std::uint64_t>() : fingerprints(kept().samples);
    for (Index i = 0; const std::uint64_t print : fingerprints(field_)) {
      const Index row = std::ranges::find(learned, print) - learned.begin();
      for (std::size_t m = 0; m < votes.size() && row < std::ssize(learned); ++m) {
        votes[m].opinion.set_rows({i}, left_out[m].opinion.rows({row}));
      }
      ++i;
    }
    Mat targets = validation_.as_targets(field_references_);
    if (const Indices damaged = strange_rows(votes, plainly_strange); !damaged.empty()) {
      targets(damaged, Eigen::all).setConstant(NAN);
      std::ranges::for_each(damaged, [&](Index i) {
        note(Note::Type::warning, "left out sample ", i + 1, " of the ", field_.rows(),
             " to calibrate on, as far unlike the others; check it");
      });
    }
    const Mat found = fusion_.fused(votes).values;
    for (Index t = 0; t < targets.cols(); ++t) {
      for (const Index i : slips_among(found, targets, t)) {
        targets(i, t) = NAN;
        note(Note::Type::warning, "left out the value ", field_references_(i, t), " of sample ",
             i + 1, " of the ", field_.rows(),
             " to calibrate on, as far off the others' line; check it");
      }
    }
    fusion_.adapt(votes, targets);
    if (field_.rows() >= enough_for_threshold) {
      familiarities_ = in_order(fusion_.fused(votes).familiarity);
    }
  }
  report.views = fusion_.shares();
}

void Regressor::calibrate(const Prepared& data) {
  field_ = data.examples().samples;
  field_references_ = data.numbers;
  adapt_to_field();
  note(Note::Type::decision, "the model now suits the instrument of these ", field_.rows(),
       " samples, and no longer its own");
}

} // namespace vicinal
