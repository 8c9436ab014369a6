// A classifier's answers, and its part of the model file.
#include "tasks/classify/classifier.hpp"

#include "base/fail.hpp"
#include "methods/methods.hpp"
#include "numeric/curves.hpp"
#include "pipeline/selection/groups.hpp"
#include "pipeline/selection/shortcut.hpp"
#include "solvers/coding/partial.hpp"
#include "tasks/classify/library/library.hpp"

namespace vicinal {
namespace {

/// What goes before the names of a view's arrays.
std::string prefix_of(const View& view) { return view.describe ? view.name + "/" : ""; }

ViewModel read_view(const Classifier& model, const View& view, const Json& stored,
                    const State& arrays) {
  const Settings options =
      view.describe ? stored_options(model, stored.at("options"), view.features) : model.settings;
  const DataStats stats{.features = view.features, .classes = std::ssize(model.classes)};
  ViewModel own{view,
                {model.recipe(), options, stats, arrays.within(prefix_of(view))},
                settings_from_json(stored.at("tuned")),
                stored.at("weight"),
                stored.at("usual_familiarity"),
                stored.at("usual_misfit")};
  constexpr float largest = 1e15F; // its square fits in 32 bits
  for (const float value : {own.weight, own.usual_familiarity, own.usual_residual}) {
    if (!(value > 0 && value < largest)) {
      malformed();
    }
  }
  return own;
}

/// A file of format 1 keeps no samples, but its atoms are close to them.
void keep_atoms_as_samples(Classifier& model) {
  const FittedEstimator& values = model.pipeline.values();
  const Row middling =
      Row::Constant(values.features, model.calibration.value_range.cwiseAbs().maxCoeff() / 2);
  Mat atoms = values.recogniser().atoms();
  for (auto atom : atoms.rowwise()) {
    atom = values.preprocessing.restore(atom, middling);
  }
  const Examples examples{atoms, values.recogniser().atom_classes()};
  model.support =
      SupportSet::of(*model.kind, examples, SupportSet::enough_of(*model.kind, examples, 0));
  model.ledger.enter(fingerprints(atoms), examples.classes.of);
}

/// Where nothing could be held out, what sets two samples apart may be chance. That is unlikely
/// only for a query that is much nearer to one of them than they are to each other.
Row untested_trust(const Classifier& model, const Mat& samples) {
  Row trust = Row::Ones(samples.rows());
  if (const Row& reach = model.calibration.untested_reach;
      reach.size() > 0 && model.support.has_classes()) {
    const Examples kept = model.kept();
    const Preprocessing& preprocessing = model.pipeline.values().preprocessing;
    const Mat references = preprocessing.apply(kept.samples);
    const NeighbourSearch search(references);
    const Neighbours rivals = search.nearest(references, 1, [&](Index one, Index other) {
      return kept.classes.of[one] != kept.classes.of[other];
    });
    for (Index i = 0;
         const auto& near : search.nearest(preprocessing.apply(interpolated_rows(samples)), 1)) {
      const bool has_rival = !near.empty() && !rivals[near[0].index].empty();
      const float room =
          has_rival ? reach[0] * reach[0] * rivals[near[0].index][0].squared_distance : 0;
      trust[i++] = room > 0 ? room / (room + std::max(near[0].squared_distance, 0.0F)) : 0;
    }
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

/// A voter that outweighs the method may see what its views cannot, such as a sample's level. So
/// those of the `rows` on which it disagrees are no longer `settled`.
void heed_strong_voters(const Panel& panel, const Mat& samples, Indices rows, Indices& settled) {
  for (const auto& [model, weight] : panel.voters) {
    std::erase_if(rows, [&](Index i) { return settled[i] == no_class; });
    if (weight >= 1 && !rows.empty()) {
      const Mat scores = model(interpolated_rows(take_rows(samples, rows))).values;
      for (Index k = 0; const Index i : rows) {
        settled[i] = argmax(scores, k++) == settled[i] ? settled[i] : no_class;
      }
    }
  }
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

std::vector<KernelView> Classifier::voters_views() const {
  const auto vote = settings.find("vote");
  return vote != settings.end() && vote->second == Value(true) ? kind->kernel_views()
                                                               : std::vector<KernelView>();
}

std::vector<KernelView> Classifier::weighed_views() const {
  const std::vector<KernelView> all = kind->kernel_views();
  std::vector<KernelView> views;
  for (const auto& [model, weight] : panel.voters) {
    views.emplace_back(*std::ranges::find(all, model.name, &KernelView::name)).prior = weight;
  }
  return views;
}

Row Classifier::spared(const Row& sample, const Row& repair, const MatRef& references,
                       const Indices& classmates) const {
  constexpr Index enough = 20;
  return classmates.empty() || sample.size() != references.cols()
             ? repair
             : kind->spared(sample, repair,
                            take_rows(references, Random(0).choose(classmates, enough)),
                            support.state);
}

Prediction Classifier::assess(const Mat& batch, bool thorough) const {
  const Mat samples = pipeline.kind->conformed(batch);
  const Viewed first = pipeline.first_look(samples);
  const Index count = samples.rows();
  Indices settled = settled_classes(pipeline, first, calibration.shortcut);
  Indices open = all_indices(count);
  heed_strong_voters(panel, samples, thorough ? Indices() : open, settled);
  std::erase_if(open, [&](Index i) { return !thorough && settled[i] != no_class; });
  const Row& known = calibration.familiarities;
  Prediction all{Mat::Zero(count, std::ssize(classes)),
                 Row::Constant(count, known.size() > 0 ? known[known.size() / 2] : 1),
                 Row::Zero(count)};
  if (!open.empty()) {
    const bool is_whole = std::ssize(open) == count;
    Prediction found = is_whole ? pipeline.assess(first) : pipeline.assess(first.rows(open));
    all.scores(open, Eigen::all) = panel.vote(is_whole ? samples : take_rows(samples, open),
                                              std::move(found.scores), found.intact);
    all.familiarity(open) = found.familiarity;
    all.residual(open) = found.residual;
  }
  // A settled class wins however much is asked, so that labels and probabilities agree.
  std::erase_if(open, [&](Index i) { return argmax(all.scores, i) == settled[i]; });
  heed_strong_voters(panel, samples, open, settled);
  for (Index i = 0; const Index own : settled) {
    if (auto scores = all.scores.row(i++); own != no_class) {
      std::swap(scores[own], scores[argmax(scores, 0)]);
      scores[own] = thorough ? scores[own] : 1;
    }
  }
  return all;
}

Findings Classifier::find(const Mat& batch, Need need) const {
  if (classes.empty()) {
    fail("this model was trained without labels, so it can transform but not predict");
  }
  if (need == Need::scores && !pipeline.fuses()) { // only then does a rating cost more
    return {calibration.with_offsets(panel.vote(batch, pipeline.scores(batch)))};
  }
  const Mat samples = pipeline.kind->conformed(batch);
  const Prediction found = assess(samples, need != Need::winner);
  Findings all{calibration.with_offsets(found.scores)};
  all.familiarity = recipe().is_recogniser ? calibration.familiarity(found) : Row();
  if (need != Need::everything) {
    return all;
  }
  Row trust = untested_trust(*this, samples);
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
    all.probabilities = calibration.probabilities(found, trust);
    share_among_parts(*this, samples, all);
  }
  return all;
}

Mat Classifier::transform(const Mat& batch) const {
  return pipeline.values().predictor->transform(
      pipeline.models.front().prepared(pipeline.best_hypothesis(batch)));
}

Mat Classifier::repaired(const Mat& batch) const {
  require("repair");
  Mat repairs = Repairer(pipeline, calibration.value_range).repaired(batch);
  if (!kind->has_nuisances && panel.voters.empty()) {
    return repairs;
  }
  // What the sample's own class has is no damage. Where that is in doubt, the runner-up counts too.
  const Examples references = kept();
  const auto members = references.classes.members();
  const Mat scores = find(batch, Need::scores).scores;
  for (Index i = 0; i < batch.rows(); ++i) {
    for (const Indices best = most_alike(scores.row(i), 2); const Index c : best) {
      if (2 * scores(i, c) >= scores(i, best[0])) {
        repairs.row(i) = spared(batch.row(i), repairs.row(i), references.samples, members[c]);
      }
    }
  }
  // A mark that may lie anywhere is in no classmate at that place, but the answer rests on it.
  constexpr float least_kept = 0.75F; // of the lead over the mean score
  const Mat after = panel.voters.empty() ? scores : find(repairs, Need::scores).scores;
  for (Index i = 0; i < batch.rows(); ++i) {
    const Index c = argmax(scores, i);
    if (after(i, c) - after.row(i).mean() < least_kept * (scores(i, c) - scores.row(i).mean())) {
      repairs.row(i) = batch.row(i).array().isNaN().select(repairs.row(i), batch.row(i));
    }
  }
  return repairs;
}

Mat Classifier::filled(const Mat& batch) const {
  require("filling gaps");
  return Repairer(pipeline, calibration.value_range).filled(batch);
}

const Row& Classifier::known_familiarities() const {
  require("rejection");
  return calibration.familiarities;
}

void describe_views(Classifier& model) {
  double total = 0;
  for (const ViewModel& own : model.pipeline.models) {
    total += own.weight;
  }
  double votes = 1;
  for (const Panel::Voter& voter : model.panel.voters) {
    votes += voter.weight;
  }
  model.settings = model.pipeline.values().settings;
  model.report.solvers.clear();
  model.report.views.clear();
  for (const Panel::Voter& voter : model.panel.voters) {
    model.report.views["ridge/" + voter.model.name] = voter.weight / votes;
  }
  for (const ViewModel& own : model.pipeline.models) {
    model.report.views[own.view.name] = own.weight / total / votes;
    for (SolverReport solver : own.estimator.solvers) {
      solver.name = prefix_of(own.view) + solver.name;
      model.report.solvers.push_back(solver);
    }
  }
}

void Classifier::write(Json& description, State& arrays) const {
  arrays.add(calibration.state());
  arrays.add(panel.state());
  for (const ViewModel& own : pipeline.models) {
    arrays.add(own.estimator.state, prefix_of(own.view));
    Json& view =
        description["views"][own.view.name] = {{"weight", own.weight},
                                               {"tuned", settings_to_json(own.tuned)},
                                               {"usual_familiarity", own.usual_familiarity},
                                               {"usual_misfit", own.usual_residual}};
    if (own.view.describe) {
      view["options"] = settings_to_json(own.estimator.settings);
    }
  }
  description["gate"] = {{"coefficients", pipeline.gate.coefficients},
                         {"log_penalties", pipeline.gate.log_penalties},
                         {"lenient", pipeline.gate.is_lenient}};
  description["asked"] = {{"options", settings_to_json(asked.given)},
                          {"class_weights", asked.class_weights},
                          {"samples", tuned_on}};
}

void Classifier::read(const Json& description, const State& arrays) {
  asked.given = settings_from_json(description.at("asked").at("options"));
  description.at("asked").at("class_weights").get_to(asked.class_weights);
  description.at("asked").at("samples").get_to(tuned_on);
  State rest = arrays;
  calibration = Calibration::extract(rest, std::ssize(classes));
  const bool recognises = recipe().is_recogniser;
  if ((classes.size() < 2 && method->needs_labels) ||
      (recognises && (calibration.value_range.size() == 0 || !calibration.has_probabilities())) ||
      (recognises && report.inferred != 0 &&
       (report.inferred < 0 || tuned_on <= 0 ||
        kept().samples.rows() - ledger.size() != report.inferred))) {
    malformed();
  }

  const Json& gate = description.at("gate");
  pipeline = {kind->fitted(support.state),
              {},
              chosen<Step>(common_options(settings).skip),
              {gate.at("coefficients"), gate.at("log_penalties"), gate.value("lenient", false)}};
  pipeline.gate.coefficients.merge(kind->gate().coefficients);
  for (const Json& views = description.at("views"); const View& view : pipeline.kind->views()) {
    if (!view.describe || views.contains(view.name)) {
      pipeline.models.push_back(read_view(*this, view, views.at(view.name), rest));
    }
  }
  panel = Panel::read(kind->kernel_views(), arrays, kind->working_features(), std::ssize(classes));
  if (calibration.shortcut.size() > 0 && !recognises) {
    malformed();
  }
  if (recognises && !support.has_classes()) {
    keep_atoms_as_samples(*this);
  }
}

} // namespace vicinal
