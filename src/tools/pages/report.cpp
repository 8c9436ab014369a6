// Gathers the figures that report.html draws.
#include "tools/pages/report.hpp"

#include "base/message.hpp"
#include "base/parallel.hpp"
#include "model/front_end.hpp"
#include "pipeline/json.hpp"
#include "pipeline/selection/groups.hpp"
#include "solvers/projection/layout.hpp"
#include "tasks/classify/library/library.hpp"
#include "tasks/prepare.hpp"
#include "tools/pages/page.hpp"
#include "tools/pages/place_grid.hpp"
#include "tools/pages/thumbnails.hpp"

namespace vicinal {
namespace {

constexpr Index cases_of_each_kind = 18;
constexpr Index atoms_of_each_case = 5;
constexpr Index most_shown_atoms = 600;
constexpr Index most_map_points = 3000;

class Report {
public:
  Report(const Model& model, const Dataset& data, const Context& context)
      : model_(model), classifier_(dynamic_cast<const Classifier&>(task_of(model))),
        ensemble_(classifier_.ensemble), kind_(*classifier_.kind), data_(data), context_(context),
        thumbnails_(data, kind_.picture()), names_(model.classes()),
        truth_(number_classes(spelled_as(model.schema(), data.labels), names_).of),
        scores_(model.has_probabilities() ? model.probabilities(data.samples, context)
                                          : model.scores(data.samples, context)) {
    for (Index i = 0; i < scores_.rows; ++i) {
      predicted_.push_back(argmax(mapped(scores_), i));
      sureness_.push_back(scores_(i, predicted_[i]));
    }
    if (model.is_recogniser()) {
      atom_classes_ = classifier_.values().recogniser().atom_classes();
    }
  }

  Json gather() {
    Json page{{"method", model_.method()},
              {"options", settings_to_json(model_.settings())},
              {"classes", names_},
              {"known", model_.classes().size()},
              {"samples", scores_.rows},
              {"features", model_.n_features()},
              {"calibrated", model_.has_probabilities()},
              {"look", thumbnails_.description},
              {"confusion", confusion()},
              {"map", map()},
              {"raster", raster()},
              {"dictionary", dictionary()}};
    Indices rows = all_indices(scores_.rows);
    std::ranges::stable_sort(rows, {}, [&](Index i) { return sureness_[i]; });
    const auto mistakes = std::ranges::stable_partition(
        rows, [&](Index i) { return truth_.empty() || truth_[i] == predicted_[i]; });
    page["doubts"] = cases({rows.begin(), mistakes.begin()});
    page["mistakes"] = cases({rows.rbegin(), rows.rbegin() + std::ssize(mistakes)});
    page["atoms"] = shown_atoms_;
    return page;
  }

private:
  [[nodiscard]] Mat samples(const Indices& rows) const {
    return take_rows(mapped(MatrixView(data_.samples)), rows);
  }
  [[nodiscard]] Index truth_of(Index row) const { return truth_.empty() ? -1 : truth_[row]; }

  /// [[true class, predicted class], count], with -1 for a class that is not given.
  [[nodiscard]] Json confusion() const {
    std::map<std::pair<Index, Index>, Index> counts;
    for (Index i = 0; i < scores_.rows; ++i) {
      ++counts[{truth_of(i), predicted_[i]}];
    }
    return counts;
  }

  /// [x, y, true class, predicted class, name], laid out by the samples' scores.
  [[nodiscard]] Json map() const {
    Random random(0);
    const Indices rows = random.choose(all_indices(scores_.rows), most_map_points);
    Matrix points = model_.scores(viewed(samples(rows)), context_);
    const Mat places = plane_layout(mapped(points), random);
    Json dots = Json::array();
    for (Index k = 0; k < places.rows(); ++k) {
      dots.push_back({std::lround(100 * places(k, 0)), std::lround(100 * places(k, 1)),
                      truth_of(rows[k]), predicted_[rows[k]], shown_name(data_, rows[k])});
    }
    return dots;
  }

  /// The predicted class in each cell of a map, or -1.
  [[nodiscard]] Json raster() const {
    PlaceGrid grid(data_.places);
    for (Index& cell : grid.samples) {
      cell = cell < 0 ? cell : predicted_[cell];
    }
    return data_.places.empty() || grid.overlaps ? Json()
                                                 : Json{{"width", grid.width},
                                                        {"height", grid.height},
                                                        {"aspect", grid.aspect},
                                                        {"classes", grid.samples}};
  }

  [[nodiscard]] Row values_of_atom(Index atom) const {
    const FittedEstimator& values = classifier_.values();
    return kind_.at_given_size(values.preprocessing.inverse(values.recogniser().atoms().row(atom),
                                                            Row::Ones(values.features)));
  }

  /// Where the atoms are the samples, every view counts.
  [[nodiscard]] Mat atom_weights(const Mat& samples) const {
    const Hypothesis best = ensemble_.best_hypothesis(samples);
    const Recogniser& values = classifier_.values().recogniser();
    Mat sum = Mat::Zero(samples.rows(), values.atoms().rows());
    float total = 0;
    for (const Member& model : ensemble_.members) {
      const Mat own = model.view.kernel ? Mat() : model.expert->codes(model.rows(best));
      if (own.cols() == sum.cols() && (values.has_atom_per_sample() || !model.view.describe)) {
        sum += model.weight * own;
        total += model.weight;
      }
    }
    return sum / total;
  }

  /// Returns the key under which the page finds the atom.
  std::string show_atom(Index atom) {
    std::string key = std::to_string(atom);
    shown_atoms_[key] = {
        atom_classes_.of[atom],
        thumbnails_.atom(values_of_atom(atom),
                         classifier_.values().preprocessing.scaling() != Scaling::unit)};
    return key;
  }

  /// [class, number of atoms, some of them]
  Json dictionary() {
    Json classes = Json::array();
    const auto members = atom_classes_.members();
    for (Index c = 0; c < std::min(atom_classes_.count, most_shown_atoms); ++c) {
      Json keys = Json::array();
      for (Index k = 0;
           k < std::min(std::ssize(members[c]),
                        std::clamp<Index>(most_shown_atoms / atom_classes_.count, 1, 8));
           ++k) {
        keys.push_back(show_atom(members[c][k]));
      }
      classes.push_back({c, members[c].size(), keys});
    }
    return classes;
  }

  Json cases(Indices rows) {
    rows.resize(std::min(std::ssize(rows), cases_of_each_kind));
    Json all = Json::array();
    for (const Index row : rows) {
      const Mat sample = samples({row});
      Json one{{"name", shown_name(data_, row)},
               {"truth", truth_of(row)},
               {"predicted", predicted_[row]},
               {"sureness", sureness_[row]},
               {"input", thumbnails_.sample(sample)}};
      if (model_.is_recogniser()) {
        one.update(explanation(sample, predicted_[row]));
      }
      all.push_back(one);
    }
    return all;
  }

  /// A signal, its repair and its best matches on one scale, each match at the gain and offset that
  /// fit best.
  [[nodiscard]] Json overlay(const Row& sample, const Row& repaired, const Indices& atoms) const {
    const float margin = 0.15F * (repaired.maxCoeff() - repaired.minCoeff()) + 1e-30F;
    const float low = repaired.minCoeff() - margin / 3;
    const auto drawn = [&](const Row& values) {
      return thumbnails_.encoded((values.array() - low) / (repaired.maxCoeff() + margin - low));
    };
    Json matches = Json::array();
    for (const Index atom : atoms) {
      Row match = values_of_atom(atom);
      match = (match.array() - match.mean()).matrix().normalized();
      matches.push_back(
          {atom_classes_.of[atom], drawn(match.array() * match.dot(repaired) + repaired.mean())});
    }
    return {{"query", drawn(sample.array().isNaN().select(repaired, sample))},
            {"repair", drawn(repaired)},
            {"repaired", thumbnails_.encoded((sample.array() != repaired.array()).cast<float>())},
            {"matches", matches}};
  }

  /// A spectrum over the substances that it is a sum of, and what they leave, on one scale.
  [[nodiscard]] Json mixture(const Row& sample) const {
    const Parts parts = parts_of(classifier_, sample);
    const Row query = parts.signal.array() - parts.signal.minCoeff();
    const auto drawn = [&](const Row& values) {
      return thumbnails_.encoded(0.2F + 0.75F * values.array() / (query.maxCoeff() + 1e-30F));
    };
    Row residual = query;
    Json curves = Json::array();
    for (const auto& [owner, curve] : parts.curves) {
      residual -= curve;
      curves.push_back({owner, drawn(curve), parts.shares[owner]});
    }
    return {{"query", drawn(query)},
            {"matches", curves},
            {"residual", drawn(residual.array() - quantile(residual, 0.5F))}};
  }

  Json explanation(const Mat& sample, Index answer) {
    const Row repaired = mapped(MatrixView(model_.repair(viewed(sample), context_)));
    const Matrix code = exported(atom_weights(sample));
    Indices order = all_indices(code.cols);
    std::ranges::stable_sort(order, std::greater(), [&](Index atom) { return code(0, atom); });
    // One view's atoms are shown, but all views voted, so the answer's best atom goes first.
    const auto own =
        std::ranges::find(order, answer, [&](Index atom) { return atom_classes_.of[atom]; });
    std::rotate(order.begin(), own, own == order.end() ? own : own + 1);
    Json atoms = Json::array();
    for (Index k = 0;
         k < std::min(atoms_of_each_case, code.cols) && (k == 0 || code(0, order[k]) > 0); ++k) {
      atoms.push_back({show_atom(order[k]), code(0, order[k])});
    }
    Json stages{{"repair", thumbnails_.sample(repaired)},
                {"errors", thumbnails_.errors(sample - repaired)},
                {"atoms", atoms}};
    if (kind_.drawing == Kind::Drawing::curve) {
      stages["overlay"] = overlay(sample, repaired,
                                  take(order, all_indices(std::min<Index>(std::ssize(atoms), 3))));
      if (Json parts = model_.schema().axis.empty() ? Json() : mixture(sample);
          parts["matches"].size() > 1) {
        stages["mixture"] = std::move(parts);
      }
    } else if (kind_.picture()) {
      const Hypothesis best = ensemble_.best_hypothesis(sample);
      stages["mended"] =
          thumbnails_.sample(kind_.at_given_size(ensemble_.kind->first_hypothesis(sample).smooth));
      stages["registered"] = thumbnails_.sample(kind_.at_given_size(best.smooth));
      stages["ignored"] =
          thumbnails_.encoded(kind_.at_given_size(best.samples.array().isNaN().cast<float>()));
    }
    return stages;
  }

  const Model& model_;
  const Classifier& classifier_;
  const Ensemble& ensemble_;
  const Kind& kind_;
  const Dataset& data_;
  const Context& context_;
  Thumbnails thumbnails_;
  Labels names_;
  Indices truth_;
  Matrix scores_;
  Indices predicted_;
  std::vector<float> sureness_;
  Classes atom_classes_;
  Json shown_atoms_ = Json::object();
};

} // namespace

bool is_report(std::string_view start) {
  return start.find("<title>Vicinal report</title>") != std::string_view::npos;
}

std::string html_report(const Model& model, const Dataset& data, const std::string& title,
                        const Context& context) {
  if (model.is_inspector()) {
    return html_inspection(model, data, title, context);
  }
  if (model.is_regressor()) {
    return html_validation(model, &data, title, context);
  }
  const RunScope scope(context);
  if (const auto& coding = task_of(model).coding) { // the page shows the model's own features
    auto plain = task_of(model).clone();
    plain->schema.feature_names = coding->names(plain->schema);
    plain->schema.columns.clear();
    plain->coding.reset();
    Dataset coded = data;
    coded.schema = plain->schema;
    coded.samples = exported(mapped(Queries(task_of(model), data.samples).view()));
    return html_report(Model::Impl::around(std::move(plain)), coded, title, context);
  }
  Json figures = Report(model, data, context).gather();
  figures["title"] = title;
  figures["learned"] = std::ranges::count(learned_from(model, data.samples), true);
  return html_page(
#include "report.html.inc"
      ,
#include "report.js.inc"
      , figures);
}

} // namespace vicinal
