#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "numeric/curves.hpp"
#include "model/model_impl.hpp"
#include "numeric/neighbours.hpp"
#include "tasks/classify/pool/spreading.hpp"
#include "pipeline/selection/groups.hpp"

namespace vicinal {
namespace {

/// A file of format 1 keeps no samples, but its atoms are close to them.
Model::Impl with_samples(Model::Impl model) {
  if (!model.support.state.has("samples")) {
    const FittedEstimator& values = model.pipeline.values();
    Mat atoms = values.recogniser().atoms();
    for (auto atom : atoms.rowwise()) {
      atom = values.preprocessing.restore(
          atom,
          Row::Constant(atoms.cols(), model.calibration.value_range.cwiseAbs().maxCoeff() / 2));
    }
    const Examples examples{atoms, values.recogniser().atom_classes()};
    model.support = SupportSet::of(model.support.input, examples, 0);
    model.index.enter(examples, false);
  }
  return model;
}

/// The kept samples of the classes that stay, and then the added ones. The last `inferred` of the
/// kept ones lose their guessed class, and go if they are among the added ones.
std::tuple<Mat, Classes, Labels> joined(const SupportSet& support, Index inferred,
                                        const Examples& added, const Indices& renumbering) {
  const Examples before = support.examples(std::ssize(renumbering));
  const Index given = before.samples.rows() - inferred;
  Indices rows = all_indices(before.samples.rows());
  std::erase_if(rows, [&](Index i) { return renumbering[before.classes.of[i]] < 0; });
  if (inferred > 0 && added.samples.rows() > 0) {
    // The kept samples are mended, so a twin is one that is much nearer than the next.
    for (const auto& near : NeighbourSearch(before.samples).nearest(added.samples, 2)) {
      if (near[0].index >= given && 10 * near[0].squared_distance <= near[1].squared_distance) {
        std::erase(rows, near[0].index);
      }
    }
  }
  Classes classes{take(renumbering, take(before.classes.of, rows)), added.classes.count,
                  take(before.classes.groups, rows)};
  std::fill(classes.of.begin() + (std::ranges::lower_bound(rows, given) - rows.begin()),
            classes.of.end(), no_class);
  Labels names;
  std::ranges::transform(rows, std::back_inserter(names),
                         [&](Index i) { return before.name_of(i); });
  for (Index i = 0; i < added.samples.rows(); ++i) {
    names.push_back(added.name_of(i));
    classes.of.push_back(added.classes.of[i]);
    classes.groups.push_back(before.samples.rows() + added.classes.group_of(i));
  }
  return {vstack(take_rows(before.samples, rows), added.samples), classes, names};
}

/// Adds atoms to each view, with its preprocessing and options as they are.
void extend(Model::Impl& model, Examples all, const Examples& added, const Indices& renumbering,
            bool recalibrate) {
  Pipeline& pipeline = model.pipeline;
  const CommonOptions common = common_options(pipeline.values().settings);
  group_duplicates(model, all);
  model.support = SupportSet::of(model.support.input, all, *common.seed, model.support.state);
  pipeline.kind = model.support.kind();
  for (const std::vector<View> offered = pipeline.kind->views();
       ViewModel & own : pipeline.models) {
    own.view = *std::ranges::find(offered, own.view.name, &View::name);
  }
  const Examples examples = model.support.examples(added.classes.count);
  const ViewedExamples kept(*pipeline.kind, pipeline.views(), examples, common);
  const ViewedExamples newcomers(*pipeline.kind, pipeline.views(), added, common);
  for (ViewModel& own : pipeline.models) {
    own.estimator = own.estimator.enroll(newcomers.of(own.view), renumbering, kept.of(own.view));
  }
  if (recalibrate) {
    model.report.validation_accuracy =
        calibrate(model, kept, model.index.sizes(added.classes.count));
  }
  describe_views(pipeline, model.report);
  model.report.given = model.index.lines.rows();
}

/// For a model that holds all its samples: fits every view anew.
void refit(Model::Impl& model, const Examples& all) {
  // What suited half the samples may not suit them all.
  const bool has_doubled = (all.samples.rows() + 1) / 2 > model.tuned_on;
  // The user's options give way to the data's limits, since a class may have gone.
  fit_with_pool(model, all, *model.pipeline.values().method, {{}, model.asked.given}, has_doubled);
  if (has_doubled) {
    model.tuned_on = all.samples.rows();
    model.note(Note::Type::decision,
               "the samples have more than doubled, so the model was tuned again");
  }
}

/// Whether the calibration and the views' weights still hold: no class comes or goes, none grows by
/// more than a quarter, and the whole stays between two powers of 1.02, so that a series of small
/// steps is calibrated anew too.
bool is_slight(const Model::Impl& old, const Labels& names, const Classes& added) {
  if (names != old.classes || old.report.inferred > 0) {
    return false;
  }
  const Row before = old.index.sizes(added.count);
  const auto step = [](float samples) { return std::floor(std::log(samples) / std::log(1.02F)); };
  return (4 * added.sizes().array() <= before.array()).all() &&
         step(before.sum()) == step(before.sum() + added.sizes().sum());
}

Model revised(const Model::Impl& old, const Labels& names, const Examples& offered,
              const Indices& renumbering) {
  Model::Impl model = with_samples(old);
  model.notes.clear();
  model.report.notes.clear();
  model.classes = names;
  std::erase_if(model.asked.class_weights,
                [&](const auto& entry) { return std::ranges::count(names, entry.first) == 0; });
  model.index.renumber(renumbering);
  const Indices rows = model.index.enter(offered, true);
  if (const Index known = offered.samples.rows() - std::ssize(rows); known > 0) {
    model.note(Note::Type::decision, "passed over ", known, " samples that the model has already");
  }
  if (!rows.empty() || names != old.classes) {
    const Mat fresh = model.pipeline.kind->conformed(take_rows(offered.samples, rows));
    const Examples added{.samples = fresh,
                         .classes = offered.classes.subset(rows),
                         .names = take(offered.names, rows)};
    const auto [samples, classes, sample_names] =
        joined(model.support, model.report.inferred, added, renumbering);
    const Examples all{.samples = samples, .classes = classes, .names = sample_names};
    const bool slight = is_slight(old, names, added.classes);
    if (!slight && model.tuned_on > 0 &&
        samples.rows() - std::ranges::count(classes.of, no_class) == model.index.lines.rows()) {
      refit(model, all);
    } else {
      extend(model, all, added, renumbering, !slight);
    }
  }
  model.report.transduction.clear();
  return finished(std::move(model));
}

} // namespace

Labels spelled_as(const Schema& schema, Labels labels) {
  static const std::map<std::string, std::string> truths{{"0", "False"},     {"false", "False"},
                                                         {"FALSE", "False"}, {"1", "True"},
                                                         {"true", "True"},   {"TRUE", "True"}};
  for (std::string& label : labels) {
    label = schema.label_type == "bool" && truths.contains(label) ? truths.at(label) : label;
  }
  return labels;
}

Model Model::enroll(const TrainingSet& data, const Context& context) const {
  const RunScope scope(context);
  impl_->require_recogniser();
  Mat samples = take_rows(mapped(data.samples), impl_->query_rows(data.samples));
  samples = interpolated_rows(std::move(samples));
  if (std::ssize(data.labels) != samples.rows() ||
      !(data.groups.empty() || data.groups.size() == data.labels.size())) {
    fail("there are ", samples.rows(), " samples but ", data.labels.size(), " labels",
         data.groups.empty() ? "" : concat(" and ", data.groups.size(), " groups"));
  }
  Labels names = classes();
  Classes numbered = number_classes(spelled_as(schema(), data.labels), names);
  numbered.groups = number_groups(data.groups);
  return revised(
      *impl_, names,
      {.samples = samples, .classes = numbered, .names = names_of(data, impl_->index.lines.rows())},
      all_indices(std::ssize(classes())));
}

Model Model::without(const Labels& unwanted, const Context& context) const {
  const RunScope scope(context);
  impl_->require_recogniser();
  Labels known = classes();
  const Indices gone = number_classes(spelled_as(schema(), unwanted), known).of;
  if (known.size() > classes().size()) {
    fail("the model has no class '", known[classes().size()], "'; it has ", listed(classes()));
  }
  Labels names;
  Indices renumbering;
  for (const std::string& name : classes()) {
    const bool stays = std::ranges::count(gone, std::ssize(renumbering)) == 0;
    renumbering.push_back(stays ? std::ssize(names) : -1);
    if (stays) {
      names.push_back(name);
    }
  }
  if (names.size() < 2) {
    fail("a model needs at least two classes; enrol another before you remove this one");
  }
  return revised(*impl_, names, {Mat(0, n_features()), Classes{{}, std::ssize(names)}},
                 renumbering);
}

} // namespace vicinal
