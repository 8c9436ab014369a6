// Adds samples and classes to a classifier, and removes classes.
#include "base/fail.hpp"
#include "methods/lclrd_span.hpp"
#include "pipeline/selection/groups.hpp"
#include "pipeline/selection/tuning.hpp"
#include "tasks/classify/classifier.hpp"

#include <set>

namespace vicinal {
namespace {

/// The kept samples of the classes that stay, and then the added ones. The inferred ones lose their
/// guessed class, and go if they are among the added ones.
Prepared joined(const Classifier& model, const Examples& added, const Indices& renumbering) {
  const Examples before = model.support.examples(*model.kind, std::ssize(renumbering));
  const Index given = before.samples.rows() - model.report.inferred;
  const auto old_prints = fingerprints(before.samples);
  const auto new_prints = fingerprints(added.samples);
  const std::set labelled_now(new_prints.begin(), new_prints.end());
  Indices rows = all_indices(before.samples.rows());
  std::erase_if(rows, [&](Index i) {
    return renumbering[before.classes.of[i]] < 0 ||
           (i >= given && labelled_now.contains(old_prints[i]));
  });
  Prepared all{.own = vstack(take_rows(before.samples, rows), added.samples),
               .classes = {{}, added.classes.count, take(before.classes.groups, rows)}};
  for (const Index i : rows) {
    all.names.push_back(before.name_of(i));
    all.classes.of.push_back(i < given ? renumbering[before.classes.of[i]] : no_class);
  }
  for (Index i = 0; i < added.samples.rows(); ++i) {
    all.names.push_back(added.name_of(i));
    all.classes.of.push_back(added.classes.of[i]);
    all.classes.groups.push_back(before.samples.rows() + added.classes.group_of(i));
  }
  return all;
}

/// Adds atoms to each view, with its preprocessing and options as they are.
void extend(Classifier& model, const Examples& all, const Examples& added,
            const Indices& renumbering, bool recalibrate) {
  Ensemble& ensemble = model.ensemble;
  const Kind& kind = *model.kind;
  const CommonOptions common = common_options(model.settings);
  model.support = SupportSet::of(kind, all, SupportSet::enough_of(kind, all, model.seed()),
                                 model.support.state);
  ensemble.kind = kind.fitted(model.support.state);
  std::vector<View> views;
  std::vector<Candidate> candidates;
  for (const Member& member : ensemble.members) {
    if (!member.view.kernel) {
      views.push_back(member.view);
      candidates.push_back({member});
    }
  }
  const Examples examples = model.kept();
  const ViewedExamples kept(*ensemble.kind, views, examples, common);
  const ViewedExamples newcomers(*ensemble.kind, views, added, common);
  for (Index m = 0; Candidate & one : candidates) {
    const View& view = one.member.view;
    one.member.expert = method_expert(one.member.expert->estimator.value().enroll(
        newcomers.of(view), renumbering, kept.of(view)));
    ensemble.members[m++] = one.member;
  }
  model.settings = model.values().settings;
  if (recalibrate || ensemble.members.size() > candidates.size()) { // a kernel must be fitted anew
    model.report.validation_accuracy = learn_from_left_out(model, candidates, examples, kept,
                                                           model.ledger.sizes(added.classes.count))
                                           .accuracy;
  }
  describe_views(model);
  model.report.given = model.ledger.size();
}

/// For a model that holds all its samples: fits every view anew.
void refit(Classifier& model, const Examples& all) {
  // What suited half the samples may not suit them all. But other options would put familiarities
  // on another scale than the field's.
  const bool retunes =
      (all.samples.rows() + 1) / 2 > model.tuned_on && !model.calibration.is_from_field();
  // The user's options give way to the data's limits, since a class may have gone.
  fit_with_pool(model, all, {{}, model.asked.given}, retunes);
  model.tuned_on = retunes ? all.samples.rows() : model.tuned_on;
  if (retunes && !is_span(model.ensemble.members[0].expert->state)) {
    model.note(Note::Type::decision,
               "the samples have more than doubled, so the model was tuned again");
  }
}

/// Whether the calibration and the views' weights still hold. The whole must stay between two
/// powers of the step, so that a series of small enrolments is calibrated anew too.
bool is_slight(const Row& before, const Row& added) {
  constexpr float most_class_growth = 0.25F;
  constexpr float step = 1.02F;
  const auto steps = [](float samples) { return std::floor(std::log(samples) / std::log(step)); };
  return (added.array() <= most_class_growth * before.array()).all() &&
         steps(before.sum()) == steps(before.sum() + added.sum());
}

/// The model has its new classes and ledger already.
void revise(Classifier& model, const Examples& added, const Indices& renumbering) {
  const Calibration earlier = model.calibration;
  const bool has_pool = model.report.inferred > 0;
  const Row sizes = added.classes.sizes();
  const bool slight = std::ranges::count(renumbering, no_class) == 0 && !has_pool &&
                      is_slight(model.ledger.sizes(sizes.size()) - sizes, sizes);
  Prepared all = joined(model, added, renumbering);
  if (!has_pool) {
    group_duplicates(model, *all.own, all.classes);
  }
  const Index labelled = all.own->rows() - std::ranges::count(all.classes.of, no_class);
  // The closed form is quick. A released model's thresholds from the field need its own experts.
  const bool is_closed = is_span(model.ensemble.members[0].expert->state);
  const bool is_bound = earlier.is_from_field() && earlier.usual_misfits.size() > 0;
  if (is_closed ||
      (!slight && !is_bound && model.tuned_on > 0 && labelled == model.ledger.size())) {
    refit(model, all.examples());
  } else {
    extend(model, all.examples(), added, renumbering, !slight);
  }
  model.calibration.keep_field_part(earlier);
  model.report.transduction.clear();
}

} // namespace

void Classifier::enroll(const Prepared& data) {
  require("enrolment");
  if (!data.rows.empty()) {
    const Index known = values().recogniser().atom_classes().count;
    revise(*this, data.examples(), all_indices(known));
  }
}

void Classifier::remove(const Labels& unwanted) {
  require("enrolment");
  Labels known = classes;
  const Indices gone = number_classes(spelled_as(schema, unwanted), known).of;
  if (known.size() > classes.size()) {
    fail("the model has no class '", known[classes.size()], "'; it has ", listed(classes));
  }
  classes.clear();
  Indices renumbering;
  for (const std::string& name : known) {
    const bool stays = std::ranges::count(gone, std::ssize(renumbering)) == 0;
    renumbering.push_back(stays ? std::ssize(classes) : no_class);
    if (stays) {
      classes.push_back(name);
    } else {
      asked.class_weights.erase(name);
    }
  }
  if (classes.size() < 2) {
    fail("a model needs at least two classes; enrol another before you remove this one");
  }
  if (!gone.empty()) {
    ledger.renumber(renumbering);
    const Mat none(0, kind->working_features());
    revise(*this, {none, Classes{{}, std::ssize(classes)}}, renumbering);
  }
}

} // namespace vicinal
