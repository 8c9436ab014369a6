// How a classifier learns once samples or classes have come or gone.
#include "base/fail.hpp"
#include "methods/lclrd_span.hpp"
#include "pipeline/selection/tuning.hpp"
#include "tasks/classify/classifier.hpp"

namespace vicinal {
namespace {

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

bool is_closed(const Classifier& model) { return is_span(model.ensemble.members[0].expert->state); }

} // namespace

Prepared Classifier::held() const {
  require("enrolment");
  Prepared all = Task::held();
  std::fill(all.classes.of.end() - report.inferred, all.classes.of.end(), no_class);
  return all;
}

bool Classifier::may_recode() const { return is_closed(*this) && !calibration.is_from_field(); }

void Classifier::revise(const Revision& revision) {
  if (classes.size() < 2) {
    fail("a model needs at least two classes; enrol another before you remove this one");
  }
  std::erase_if(asked.class_weights,
                [&](const auto& entry) { return std::ranges::count(classes, entry.first) == 0; });
  const Examples all = revision.all.examples();
  Indices rows = all_indices(all.samples.rows());
  rows.erase(rows.begin(), rows.end() - revision.added);
  const Prepared added = revision.all.subset(rows);
  const Row sizes = added.classes.sizes();
  const bool slight = std::ranges::count(revision.renumbering, no_class) == 0 &&
                      report.inferred == 0 && !revision.takes_back &&
                      is_slight(ledger.sizes(sizes.size()) - sizes, sizes);
  const Index labelled = all.samples.rows() - std::ranges::count(all.classes.of, no_class);
  // The closed form is quick. A released model's thresholds from the field need its own experts.
  const Calibration earlier = calibration;
  const bool is_bound = earlier.is_from_field() && earlier.usual_misfits.size() > 0;
  if (is_closed(*this) || (!slight && !is_bound && tuned_on > 0 && labelled == ledger.size())) {
    refit(*this, all);
  } else if (revision.takes_back) {
    fail(
        "this model cannot be fitted again from the samples that it keeps, so it cannot correct or "
        "remove one; train it again");
  } else {
    extend(*this, all, added.examples(), revision.renumbering, !slight);
  }
  calibration.keep_field_part(earlier);
  report.transduction.clear();
}

} // namespace vicinal
