// The method regress: a Gaussian process on each view, with the kernel and the ridge that err
// least.
#include "base/parallel.hpp"
#include "tasks/regress/regressor.hpp"
#include "vicinal/regress.hpp"

#include <set>

namespace vicinal {
namespace {

/// For each target, the best of a view's kernels and ridges, and its left-out answers.
struct Choice {
  Indices kernels;
  RowD ridges;
  RowD errors;
  MatD values;
};

/// From a straight one to one that bends.
std::vector<Kernel> kernels_of(const View& view) {
  const auto floor = view.kernel->deviation_floor;
  return {{0, floor}, {0.01F, floor}, {std::max(view.kernel->width, 0.1F), floor}};
}

/// One view of some samples, under each of some kernels.
class Trial {
public:
  Trial(View view, const std::vector<Kernel>& kernels, const Hypothesis& samples,
        std::vector<Indices> groups, int seed, Index most_centres)
      : view_(std::move(view)), example_(samples.rows({0})), groups_(std::move(groups)) {
    Described own(view_, samples, seed);
    state_ = own.state;
    for (const Kernel& kernel : kernels) {
      // The time grows with the square of the centres, and a line needs one for each column.
      constexpr Index most_for_line = 1500;
      Indices centres = Random(seed).choose(all_indices(own.rows.rows),
                                            kernel.width == 0 ? most_for_line : most_centres);
      std::ranges::sort(centres);
      spaces_.emplace_back(mapped(own.rows), kernel, centres);
    }
  }

  [[nodiscard]] Choice choose(const MatD& targets) const {
    constexpr double by_chance = 8; // over the samples: the share of the error that a bend may save
    const RowD counts = (!targets.array().isNaN()).cast<double>().colwise().sum();
    Choice best{Indices(targets.cols()), RowD::Ones(targets.cols()),
                RowD::Constant(targets.cols(), INFINITY),
                MatD::Zero(targets.rows(), targets.cols())};
    for (Index k = 0; k < std::ssize(spaces_); ++k) {
      const std::vector<double> ridges = spaces_[k].ridges();
      for (std::size_t r = 0; const MatD& values : spaces_[k].left_out(targets, ridges, groups_)) {
        const double ridge = ridges[r++];
        const RowD sums =
            targets.array().isNaN().select(0, values - targets).colwise().squaredNorm();
        for (Index t = 0; t < targets.cols(); ++t) {
          const double error = std::max<double>(sums[t] / std::max(counts[t], 1.0), least_error);
          if (error * (best.kernels[t] == k ? 1 : 1 + by_chance / counts[t]) < best.errors[t]) {
            best.kernels[t] = k;
            best.ridges[t] = ridge;
            best.errors[t] = error;
            best.values.col(t) = values.col(t);
          }
        }
      }
    }
    return best;
  }

  /// Adds a member for each kernel that a target has chosen.
  void fit(const MatD& targets, const Choice& choice, Learned& learned) const {
    for (Index k = 0, members = 0; k < std::ssize(spaces_); ++k) {
      Indices own = all_indices(targets.cols());
      std::erase_if(own, [&](Index t) { return choice.kernels[t] != k; });
      if (own.empty()) {
        continue;
      }
      const KernelFit some =
          spaces_[k].fitted(targets(Eigen::all, own), choice.ridges(own), groups_);
      KernelFit all = some;
      all.model.weights.setZero(targets.cols(), some.model.weights.cols());
      all.model.weights(own, Eigen::all) = some.model.weights;
      all.left_out.setZero(targets.rows(), targets.cols());
      all.left_out(Eigen::all, own) = some.left_out;
      View view = view_;
      view.name = member_name(view_.name, members++);
      learned.candidates.push_back(ridge_candidate(view, state_, example_, all));
      learned.errors.emplace_back(Row::Constant(targets.cols(), no_answer))(own) =
          choice.errors(own).cast<float>();
    }
  }

private:
  View view_;
  Hypothesis example_;
  std::vector<Indices> groups_;
  State state_;
  std::vector<KernelSpace> spaces_;
};

/// A row for each view: its weight for each target, where the best has 1.
MatD weights_of(const std::vector<Choice>& choices) {
  MatD errors(std::ssize(choices), choices[0].errors.size());
  for (Index v = 0; v < errors.rows(); ++v) {
    errors.row(v) = choices[v].errors;
  }
  return (errors.array().rowwise() / errors.colwise().minCoeff().array()).pow(-precision_power);
}

/// About so many rows with a value for each target, from as many groups as there are.
Indices rows_to_choose_on(const Mat& targets, const Classes& classes, Index count, int seed) {
  Indices order = Random(seed).shuffled(all_indices(targets.rows()));
  Indices turns(order.size());
  std::map<Index, Index> seen;
  for (const Index i : order) {
    turns[i] = seen[classes.group_of(i)]++;
  }
  std::ranges::stable_sort(order, {}, [&](Index i) { return turns[i]; });
  Eigen::ArrayX<Index> lacking = Eigen::ArrayX<Index>::Constant(targets.cols(), count);
  Indices rows;
  for (const Index i : order) {
    if (const auto is_known = !targets.row(i).transpose().array().isNaN();
        (is_known && lacking > 0).any()) {
      lacking -= is_known.cast<Index>();
      rows.push_back(i);
    }
  }
  return rows;
}

struct Trials {
  /// Tries each view with each of its `kernels`. A view without any is passed over.
  Trials(const std::vector<View>& views, const std::vector<std::vector<Kernel>>& kernels,
         const Hypothesis& samples, const Classes& classes, const Mat& targets, int seed,
         Index most_centres = 400) {
    Indices wanted = all_indices(std::ssize(views));
    std::erase_if(wanted, [&](Index v) { return kernels[v].empty(); });
    all.resize(wanted.size());
    choices.resize(wanted.size());
    parallel_for(std::ssize(wanted), [&](Index k) {
      all[k] = std::make_shared<Trial>(views[wanted[k]], kernels[wanted[k]], samples,
                                       classes.group_members(), seed, most_centres);
      choices[k] = all[k]->choose(targets.cast<double>());
    });
  }

  [[nodiscard]] Learned learned(const Mat& targets) const {
    Learned found;
    for (std::size_t k = 0; k < all.size(); ++k) {
      all[k]->fit(targets.cast<double>(), choices[k], found);
    }
    constexpr double hopeless = 1e-3; // no fold would give such a view any weight
    const MatD whole = weights_of(choices);
    Indices rivals = all_indices(whole.rows());
    std::erase_if(rivals, [&](Index v) { return whole.row(v).maxCoeff() < hopeless; });
    found.choose_again = [trials = take(all, rivals)](const Mat& others) {
      std::vector<Choice> again;
      std::ranges::transform(trials, std::back_inserter(again), [&](const auto& trial) {
        return trial->choose(others.cast<double>());
      });
      const MatD weights = weights_of(again);
      MatD sums = MatD::Zero(others.rows(), others.cols());
      for (Index v = 0; v < weights.rows(); ++v) {
        sums +=
            again[v].values * weights.row(v).cwiseQuotient(weights.colwise().sum()).asDiagonal();
      }
      return Mat(sums.cast<float>());
    };
    return found;
  }

  std::vector<std::shared_ptr<const Trial>> all;
  std::vector<Choice> choices;
};

/// For each view, the kernels that do well enough on some of the samples to be fitted to all.
std::vector<std::vector<Kernel>> shortlisted(const Trials& some,
                                             const std::vector<std::vector<Kernel>>& kernels) {
  constexpr Index most_views = 2; // for each target
  constexpr double least_weight = 0.1;
  MatD weights = weights_of(some.choices);
  std::vector<std::set<Index>> chosen(kernels.size());
  for (Index t = 0; t < weights.cols(); ++t) {
    for (Index v = 0, count = 0; count < most_views && weights.col(t).maxCoeff(&v) > least_weight;
         ++count) {
      chosen[v].insert(some.choices[v].kernels[t]);
      weights(v, t) = 0;
    }
  }
  std::vector<std::vector<Kernel>> found;
  found.reserve(kernels.size());
  for (std::size_t v = 0; v < kernels.size(); ++v) {
    found.push_back(take(kernels[v], {chosen[v].begin(), chosen[v].end()}));
  }
  return found;
}

class Ridges : public Regressor {
public:
  [[nodiscard]] std::unique_ptr<Task> clone() const override {
    return std::make_unique<Ridges>(*this);
  }

  [[nodiscard]] Settings resolved(const Choices& choices, const DataStats& stats) const override {
    RegressOptions options;
    apply_choices(choices, options.fields(), method->name);
    resolve(options.shape, "auto");
    resolve_preprocessing(options, stats);
    return values_of(options.fields());
  }

  void fit(const Prepared& data, const Choices& choices) override {
    Regressor::fit(data, choices);
    note_unheeded(choices, {"scaling"});
  }

protected:
  [[nodiscard]] bool corrects() const override { return true; }

  Learned learn(const Examples& examples, const Mat& targets) override {
    constexpr Index most_tried_whole = 1500;
    constexpr Index enough_to_choose = 600;
    constexpr Index few_centres = 200;
    const Hypothesis samples = Hypothesis::of(examples.samples, kind->embedding);
    const std::vector<View> all = views();
    std::vector<std::vector<Kernel>> kernels;
    std::ranges::transform(all, std::back_inserter(kernels), kernels_of);
    if (targets.rows() > most_tried_whole) {
      const Indices rows = rows_to_choose_on(targets, examples.classes, enough_to_choose, seed());
      kernels = shortlisted({all, kernels, samples.rows(rows), examples.classes.subset(rows),
                             take_rows(targets, rows), seed(), few_centres},
                            kernels);
    }
    return Trials(all, kernels, samples, examples.classes, targets, seed()).learned(targets);
  }
};

} // namespace

Learned learn_line(const View& view, const Hypothesis& samples, const Classes& classes,
                   const Mat& targets, int seed) {
  return Trials({view}, {{kernels_of(view)[0]}}, samples, classes, targets, seed).learned(targets);
}

TaskEntry regress_entry() {
  return {{info_of<RegressOptions>("a number with its interval, even from damaged samples", true)},
          [] { return std::make_unique<Ridges>(); }};
}

} // namespace vicinal
