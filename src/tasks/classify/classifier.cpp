// A classifier's answers, and its part of the model file.
#include "tasks/classify/classifier.hpp"

#include "base/fail.hpp"
#include "base/number.hpp"
#include "methods/lclrd_span.hpp"
#include "methods/methods.hpp"
#include "pipeline/familiarity.hpp"
#include "solvers/coding/partial.hpp"
#include "tasks/classify/library/library.hpp"

namespace vicinal {
namespace {

Member read_member(const Classifier& model, const View& view, const Json& stored,
                   const State& arrays) {
  const State own = arrays.within(view.prefix());
  const DataStats stats{.features = view.features, .classes = std::ssize(model.classes)};
  Member member{view, nullptr};
  if (view.kernel) {
    member = ridge_member(view, own,
                          Hypothesis::of(model.kept().samples.topRows(1), model.kind->embedding),
                          stats.classes);
  } else {
    const Settings options =
        view.describe ? stored_options(model, stored.at("options"), view.features) : model.settings;
    std::optional<FittedEstimator> estimator;
    if (!is_span(own) || !view.describe) {
      estimator.emplace(model.recipe(), options, stats, own);
    }
    member.expert =
        is_span(own) ? span_expert(options, stats, own, estimator) : method_expert(*estimator);
  }
  member.tuned = settings_from_json(stored.at("tuned"));
  member.weight = member.attention = stored.at("weight");
  member.usual_familiarity = stored.at("usual_familiarity");
  member.usual_residual = stored.at("usual_misfit");
  constexpr float largest = 1e15F; // its square fits in 32 bits
  for (const float value : {member.weight, member.usual_familiarity, member.usual_residual}) {
    if (!(value > 0 && value < largest)) {
      malformed();
    }
  }
  return member;
}

/// A file of format 1 keeps no samples, but its atoms are close to them.
void keep_atoms_as_samples(Classifier& model) {
  const FittedEstimator& values = model.values();
  const Row middling =
      Row::Constant(values.features, model.calibration.value_range.cwiseAbs().maxCoeff() / 2);
  Mat atoms = values.recogniser().atoms();
  for (auto atom : atoms.rowwise()) {
    atom = values.preprocessing.inverse(atom, middling);
  }
  const Examples examples{atoms, values.recogniser().atom_classes()};
  model.support =
      SupportSet::of(*model.kind, examples, SupportSet::enough_of(*model.kind, examples, 0));
  model.ledger.enter(atoms, examples.classes.of);
}

/// Where nothing could be held out, what sets two samples apart may be chance. That is unlikely
/// only for a query that is much nearer to one of them than they are to each other.
Row one_shot_trust(const Classifier& model, const Mat& samples, const Mat& scores) {
  constexpr Index contenders = 5;
  Row trust = Row::Ones(samples.rows());
  const Row& radius = model.calibration.one_shot_radius;
  if (radius.size() == 0) {
    return trust;
  }
  const FittedEstimator& values = model.values();
  const Classes& owners = values.recogniser().atom_classes();
  const auto members = owners.members();
  const Mat queries =
      values.preprocessing.apply(model.ensemble.kind->despiked(samples).leftCols(values.features));
  for (Index i = 0; i < samples.rows(); ++i) {
    Indices rows;
    for (const Index c : most_alike(scores.row(i), contenders)) {
      rows.insert(rows.end(), members[c].begin(), members[c].end());
    }
    const Mat atoms = take_rows(values.recogniser().atoms(), rows);
    Index nearest = 0;
    const float gap = (atoms.rowwise() - queries.row(i)).rowwise().squaredNorm().minCoeff(&nearest);
    float apart = INFINITY;
    for (Index k = 0; k < atoms.rows(); ++k) {
      if (owners.of[rows[k]] != owners.of[rows[nearest]]) {
        apart = std::min(apart, (atoms.row(k) - atoms.row(nearest)).squaredNorm());
      }
    }
    const float room = radius[0] * radius[0] * apart;
    trust[i] = room > 0 && !std::isnan(gap) ? 1 / (1 + gap / room) : 0;
  }
  return trust;
}

/// Among few values, a damaged sample may be as unlike the others as noise is. Familiarity knows
/// better, unless the values lie in an order. A file of format 1 has no samples
/// to tell by.
bool may_be_noise(const Classifier& model, const Row& familiarity, Index row) {
  constexpr double seldom = 0.05;
  const Row& known = model.calibration.familiarities;
  return model.tuned_on > 0 && (model.kind->drawing != Kind::Drawing::bars || known.size() == 0 ||
                                familiarity[row] < conformal_threshold(known, seldom));
}

} // namespace

TaskEntry classify_entry() {
  TaskEntry entry{{}, [] { return std::make_unique<Classifier>(); }};
  std::ranges::transform(all_methods(), std::back_inserter(entry.methods), &Method::info);
  return entry;
}

const Method& Classifier::recipe() const { return find_method(method->name); }

void Classifier::require(std::string_view ability) const {
  if (!recipe().is_recogniser) {
    lacks(ability);
  }
}

std::vector<View> views_of(const Kind& kind, const State& kept, bool with_kernel) {
  std::vector<View> views = kind.views_for(Use::classes, kept);
  std::erase_if(views, [&](const View& view) { return view.kernel.has_value() != with_kernel; });
  return views;
}

Row Classifier::with_sound_values_back(const Row& sample, const Row& repair,
                                       const MatRef& references, const Indices& classmates) const {
  constexpr Index enough = 20;
  return classmates.empty() || sample.size() != references.cols()
             ? repair
             : kind->with_sound_values_back(
                   sample, repair, take_rows(references, Random(0).choose(classmates, enough)),
                   support.state);
}

Findings Classifier::find(const Mat& batch, Need need) const {
  if (classes.empty()) {
    fail("this model was trained without labels, so it can transform but not predict");
  }
  const Mat samples = ensemble.kind->conformed(batch);
  if (need == Need::scores && !ensemble.fuses() &&
      !is_span(ensemble.members[0].expert->state)) { // a rating would cost more
    const Mat rows = ensemble.members[0].rows(ensemble.best_hypothesis(samples));
    return {
        calibration.with_offsets(values().predictor->scores(values().preprocessing.apply(rows)))};
  }
  const Inference inference = ensemble(samples);
  Mat scores;
  Findings all;
  if (calibration.usual_misfits.size() > 0) {
    std::tie(scores, all.familiarity) = released_answers(*this, inference);
  } else {
    scores = inference.values();
    all.familiarity = recipe().is_recogniser
                          ? familiarity_of(novelty_measures(inference, scores, ensemble.usual_lead),
                                           calibration.standards)
                          : Row();
  }
  all.scores = calibration.with_offsets(scores);
  if (need != Need::everything) {
    return all;
  }
  Row trust = one_shot_trust(*this, samples, scores);
  for (const Index i : blank_rows(samples)) {
    if (!samples.row(i).isConstant(samples(i, 0)) && !may_be_noise(*this, all.familiarity, i)) {
      continue;
    }
    trust[i] = 0;
    if (all.familiarity.size() > 0) {
      all.familiarity[i] = 0;
    }
  }
  if (calibration.has_probabilities()) {
    all.probabilities = calibration.probabilities(scores, all.familiarity, trust);
    share_among_parts(*this, samples, all);
  }
  return all;
}

std::string Classifier::summary() const {
  const auto accuracy = report.validation_accuracy;
  return accuracy
             ? concat("accuracy on held-out training samples: ", with_digits(100 * *accuracy, 1),
                      " %")
             : "";
}

Mat Classifier::transform(const Mat& batch) const {
  return values().predictor->transform(
      values().preprocessing.apply(ensemble.members[0].rows(ensemble.best_hypothesis(batch))));
}

Mat Classifier::repaired(const Mat& batch) const {
  require("repair");
  Mat repairs = repairer().repaired(batch);
  const bool has_ridges = ensemble.members.back().view.kernel.has_value();
  if (!kind->has_nuisances && !has_ridges) {
    return repairs;
  }
  // What the sample's own class has is no damage. Where that is in doubt, the runner-up counts too.
  const Examples references = kept();
  const auto members = references.classes.members();
  const Mat scores = find(batch, Need::scores).scores;
  for (Index i = 0; i < batch.rows(); ++i) {
    for (const Indices best = most_alike(scores.row(i), 2); const Index c : best) {
      if (2 * scores(i, c) >= scores(i, best[0])) {
        repairs.row(i) =
            with_sound_values_back(batch.row(i), repairs.row(i), references.samples, members[c]);
      }
    }
  }
  // A mark that may lie anywhere is in no classmate at that place, but the answer rests on it.
  constexpr float least_kept = 0.75F; // of the lead over the mean score
  const Mat after = !has_ridges ? scores : find(repairs, Need::scores).scores;
  for (Index i = 0; i < batch.rows(); ++i) {
    const Index c = argmax(scores, i);
    if (after(i, c) - after.row(i).mean() < least_kept * (scores(i, c) - scores.row(i).mean())) {
      repairs.row(i) = batch.row(i).array().isNaN().select(repairs.row(i), batch.row(i));
    }
  }
  return repairs;
}

Mat Classifier::imputed(const Mat& batch) const {
  require("filling gaps");
  return repairer().imputed(batch);
}

const Row& Classifier::known_familiarities() const {
  require("rejection");
  return calibration.familiarities;
}

void describe_views(Classifier& model) {
  double total = 0;
  for (const Member& member : model.ensemble.members) {
    total += member.weight;
  }
  model.settings = model.values().settings;
  model.report.solvers.clear();
  model.report.views.clear();
  for (const Member& member : model.ensemble.members) {
    model.report.views[member.view.name] = member.weight / total;
    const auto& estimator = member.expert->estimator;
    for (SolverReport solver : estimator ? estimator->solvers : std::vector<SolverReport>()) {
      solver.name = member.view.prefix() + solver.name;
      model.report.solvers.push_back(solver);
    }
  }
}

void Classifier::write(Json& description, State& arrays) const {
  arrays.add(calibration.state());
  if (confusion.rows() > 0) {
    arrays.put("confusion", confusion);
    description["mistaken"] = mistaken;
  }
  for (const Member& member : ensemble.members) {
    arrays.add(member.expert->state, member.view.prefix());
    Json& view =
        description["views"][member.view.name] = {{"weight", member.weight},
                                                  {"tuned", settings_to_json(member.tuned)},
                                                  {"usual_familiarity", member.usual_familiarity},
                                                  {"usual_misfit", member.usual_residual}};
    if (member.view.describe && !member.view.kernel) {
      view["options"] = settings_to_json(member.expert->settings);
    }
  }
  description["gate"] = {{"coefficients", ensemble.gate.coefficients},
                         {"log_penalties", ensemble.gate.log_penalties},
                         {"usual_lead", ensemble.usual_lead}};
  description["asked"] = {{"options", settings_to_json(asked.given)},
                          {"class_weights", asked.class_weights},
                          {"samples", tuned_on}};
}

void Classifier::read(const Json& description, const State& arrays) {
  asked.given = settings_from_json(description.at("asked").at("options"));
  description.at("asked").at("class_weights").get_to(asked.class_weights);
  description.at("asked").at("samples").get_to(tuned_on);
  if (arrays.has("confusion")) {
    confusion = arrays.get("confusion", State::some, 3);
    description.at("mistaken").get_to(mistaken);
  }
  State rest = arrays.without({"confusion"});
  calibration = Calibration::extract(rest, std::ssize(classes));
  const bool recognises = recipe().is_recogniser;
  if ((classes.size() < 2 && method->needs_labels) ||
      (recognises && (calibration.value_range.size() == 0 || !calibration.has_probabilities())) ||
      (recognises && calibration.standards.size() + calibration.usual_misfits.size() == 0) ||
      (recognises && report.inferred != 0 &&
       (report.inferred < 0 || tuned_on <= 0 ||
        kept().samples.rows() - ledger.size() != report.inferred))) {
    malformed();
  }

  const Json& gate = description.at("gate");
  ensemble = {kind->fitted(support.state),
              {},
              chosen<Step>(common_options(settings).skip),
              {gate.at("coefficients"), gate.at("log_penalties")},
              gate.at("usual_lead")};

  for (const Json& views = description.at("views");
       const View& view : kind->views_for(Use::classes, support.state, false)) {
    if (view.prefix().empty() || views.contains(view.name)) {
      ensemble.members.push_back(read_member(*this, view, views.at(view.name), rest));
    }
  }
  if (recognises && !support.has_classes()) {
    keep_atoms_as_samples(*this);
  }
}

} // namespace vicinal
