#include "tasks/regress/fusion.hpp"

#include "numeric/curves.hpp"
#include "pipeline/familiarity.hpp"
#include "tasks/regress/references.hpp"
#include "tasks/task.hpp"

namespace vicinal {
namespace {

/// A correction draws a sample towards the training ones, so its variance is taken so many times.
constexpr float correction_penalty = 5;

float penalty_of(const Evidence& evidence) {
  return evidence.step == Step::nothing ? 1 : correction_penalty;
}

/// The logarithm of the processes' deviations, which is a regressor's one measure of novelty.
Mat log_deviations(const Inference& inference) {
  return inference.mean([](const Evidence& evidence, const Vote& /*vote*/) {
    return Mat(evidence.variance.transpose().array() + std::log(penalty_of(evidence)) / 2);
  });
}

/// From 0 to 1: how far a correction has made the sample up. What is left of any sample can be
/// explained once about half of it is ignored.
Row invented(const Evidence& evidence) {
  constexpr float harmless = 0.35F;
  constexpr float hopeless = 0.6F;
  Row area = Row::Zero(std::ssize(evidence.rows));
  for (const auto& [name, values] : evidence.features) {
    area = name.ends_with(".area") ? values : area;
  }
  return ((area.array() - harmless) / (hopeless - harmless)).max(0.0F).min(1.0F);
}

bool is_process(const Member& member) { return member.view.name.starts_with("ridge/"); }

/// Without "ridge/", and without the number that `member_name` adds.
std::string view_of(const Member& member) {
  const std::string name = member.view.name.substr(0, member.view.name.find('.'));
  return name.substr(name.find('/') + 1);
}

struct Line {
  float slope;
  float offset;
  /// The mean squared error to expect of it.
  float error;
};

/// The targets as slope · values - offset. The slope is drawn towards 1, and the error towards the
/// `usual` one, the more so the fewer the samples are.
Line line_through(const Row& values, const Row& targets, float usual) {
  constexpr float as_samples = 3; // what the usual error counts for
  constexpr float slope_deviation = 0.15F;
  const auto count = static_cast<float>(values.size());
  const Row x = values.array() - values.mean();
  const Row y = targets.array() - targets.mean();
  float slope = 1;
  float freedom = 0;
  float error = 0;
  for (int round = 0; round < 4; ++round) { // each depends on the other
    error =
        (as_samples * usual + (slope * x - y).squaredNorm()) / (as_samples + count - 1 - freedom);
    const float stiffness = error / (slope_deviation * slope_deviation);
    slope = (x.dot(y) + stiffness) / (x.squaredNorm() + stiffness);
    freedom = x.squaredNorm() / (x.squaredNorm() + stiffness);
  }
  // The usual error steadies the slope, but it must not hide a larger one that the samples show.
  error =
      count > 2 ? std::max(error, (slope * x - y).squaredNorm() / (count - 1 - freedom)) : error;
  return {slope, slope * values.mean() - targets.mean(),
          std::clamp(error * (1 + (1 + freedom) / count), least_error, no_answer / 2)};
}

} // namespace

std::string member_name(const std::string& view, Index before) {
  return before == 0 ? view : concat(view, ".", before + 1);
}

std::vector<Vote> votes_of(const Learned& learned) {
  std::vector<Vote> votes;
  votes.reserve(learned.candidates.size());
  for (const Candidate& one : learned.candidates) {
    votes.push_back({std::ssize(votes), {one.values[0], one.familiarity, one.residual}});
  }
  return votes;
}

Fusion::Fusion(std::shared_ptr<const Unmoved> kind, const Learned& learned)
    : kind_(std::move(kind)) {
  for (std::size_t m = 0; const Row& errors : learned.errors) {
    ensemble_.members.push_back(learned.candidates[m++].member);
    Mat& usual = usual_.emplace_back(Mat::Ones(errors.size(), count));
    usual.col(left_out) = usual.col(expected) = errors.transpose();
    usual.col(offset).setZero();
  }
  weigh();
  standards_ = novelty_standards(log_deviations(inference_of(votes_of(learned))));
}

Fusion::Fusion(std::shared_ptr<const Unmoved> kind, const State& arrays, Index targets,
               const std::vector<View>& views,
               const std::function<Member(const View&, const State&)>& member_of)
    : kind_(std::move(kind)) {
  Row least = Row::Constant(targets, no_answer);
  for (View view : views) {
    const std::string name = view.name;
    for (Index k = 1; arrays.has(view.prefix() + "usual"); view.name = member_name(name, k++)) {
      const State own = arrays.within(view.prefix());
      const Mat& usual = usual_.emplace_back(own.get("usual", targets, count));
      if (usual(Eigen::all, Indices{left_out, expected, variance}).minCoeff() <= 0) {
        malformed();
      }
      least = least.cwiseMin(usual.col(expected).transpose());
      ensemble_.members.push_back(member_of(view, own.without({"usual"})));
    }
  }
  if (least.maxCoeff() >= no_answer) {
    malformed();
  }
  if (std::ranges::any_of(ensemble_.members, is_process)) {
    standards_ = arrays.get("ridge/novelty_standards", 2, 1);
  }
  weigh();
}

/// Sets the gate, and the members' weights by their errors.
void Fusion::weigh() {
  ensemble_.kind = kind_;
  ensemble_.ranks = false;
  ensemble_.gate = {{{"ridge.variance", -precision_power}}};
  for (const char* step : words_of(Step{})) {
    ensemble_.gate.log_penalties[step] = precision_power * std::log(correction_penalty);
  }
  shares_.resize(std::ssize(usual_), usual_[0].rows());
  for (Index m = 0; m < shares_.rows(); ++m) {
    shares_.row(m) = usual_[m].col(expected).transpose();
  }
  shares_ = (shares_.array().rowwise() / shares_.colwise().minCoeff().array())
                .pow(-precision_power)
                .eval();
  for (Index m = 0; Member & member : ensemble_.members) {
    constexpr float least_weight = 1e-15F; // a divisor
    member.weight = std::max(shares_.row(m).maxCoeff(), least_weight);
    shares_.row(m) /= member.weight;
    member.usual_residual = std::sqrt(usual_[m++](0, variance));
    // A view that predicts badly may still be the first to see damage.
    const auto kernels = std::ranges::count(ensemble_.members, view_of(member), view_of);
    member.attention = is_process(member) ? 1 / static_cast<float>(kernels) : 0;
    member.view.spatial = true;
  }
}

std::vector<Vote> Fusion::votes_on(const Mat& samples) const {
  const Hypothesis given = kind_->first_hypothesis(samples);
  std::vector<Vote> votes;
  votes.reserve(ensemble_.members.size());
  for (const Member& member : ensemble_.members) {
    votes.push_back({std::ssize(votes), member.expert->ask(member.rows(given))});
  }
  return votes;
}

Inference Fusion::inference_of(const std::vector<Vote>& votes) const {
  const Index rows = votes[0].opinion.values.rows();
  return {rows, {ensemble_.weighed(Hypothesis::of(Mat(rows, 0)), all_indices(rows), votes)}};
}

Found Fusion::fused(const std::vector<Vote>& votes) const { return fused(inference_of(votes)); }

/// An estimate's variance is the mean of the members' own, plus their scatter.
Found Fusion::fused(const Inference& inference) const {
  using Part = std::function<Mat(const Evidence&, const Vote&)>;
  const auto weighted = [&](const Part& part) {
    return inference.mean([&](const Evidence& evidence, const Vote& vote) {
      return Mat(part(evidence, vote) * shares_.row(vote.member).asDiagonal());
    });
  };
  const Mat totals = weighted([&](const Evidence&, const Vote& vote) {
    return Mat::Ones(vote.weight.size(), shares_.cols());
  });
  const auto values_of = [&](const Evidence& /*evidence*/, const Vote& vote) {
    const Mat& usual = usual_[vote.member];
    return Mat((vote.opinion.values * usual.col(slope).asDiagonal()).rowwise() -
               usual.col(offset).transpose());
  };
  const Mat values = weighted(values_of).cwiseQuotient(totals);
  const Mat variances = weighted([&](const Evidence& evidence, const Vote& vote) {
    constexpr float largest = 1e36F;
    const Row times_usual = vote.features.at("ridge.variance").array().exp() * penalty_of(evidence);
    return Mat(((usual_[vote.member].col(expected) * times_usual).transpose() +
                invented(evidence).cwiseAbs2().transpose().replicate(1, values.cols()) +
                (values_of(evidence, vote) - take_rows(values, evidence.rows)).cwiseAbs2())
                   .cwiseMin(largest));
  });
  return {values, variances.cwiseQuotient(totals),
          standards_.size() > 0 ? familiarity_of(log_deviations(inference), standards_) : Row()};
}

void Fusion::adapt(const std::vector<Vote>& votes, const Mat& targets) {
  for (const Vote& vote : votes) {
    Mat& usual = usual_[vote.member];
    usual.col(variance).setConstant(
        std::max(quantile(vote.opinion.residual.cwiseAbs2(), 0.5F), 1.0F));
    for (Index t = 0; t < targets.cols(); ++t) {
      const Indices rows = known_rows(targets, t);
      const Line line =
          rows.empty() || usual(t, left_out) >= no_answer
              ? Line{1, 0, usual(t, left_out)}
              : line_through(vote.opinion.values(rows, t), targets(rows, t), usual(t, left_out));
      usual(t, slope) = line.slope;
      usual(t, offset) = line.offset;
      usual(t, expected) = line.error;
    }
  }
  weigh();
}

Mat Fusion::repaired(const Mat& given, const Mat& samples) const {
  const Hypothesis first = ensemble_.kind->first_hypothesis(samples, ensemble_.skipped);
  Hypothesis best = first;
  const Mat as_given =
      ensemble_.infer(first, ensemble_.votes(first), &best)
          .mean([&](const Evidence& evidence, const Vote& vote) {
            return Mat::Constant(vote.weight.size(), 1, evidence.step == Step::nothing ? 1 : 0);
          });
  Mat repairs = interpolated_rows(given);
  for (Index i = 0; i < given.rows(); ++i) {
    if (const Hypothesis own = best.rows({i}); as_given(i, 0) < 0.5F) {
      const Mat patch =
          kind_->repaired_in_frame(given.row(i), own, own.smooth, [&] { return own.smooth; });
      repairs.row(i).head(patch.cols()) = patch;
    }
  }
  return repairs;
}

std::map<std::string, double> Fusion::shares() const {
  Mat weights = shares_;
  for (Index m = 0; m < weights.rows(); ++m) {
    weights.row(m) *= ensemble_.members[m].weight;
  }
  const Row totals = weights.colwise().sum();
  std::map<std::string, double> shares;
  for (Index m = 0; m < weights.rows(); ++m) {
    if (is_process(ensemble_.members[m]) && usual_[m].col(left_out).minCoeff() < no_answer) {
      shares[view_of(ensemble_.members[m])] += weights.row(m).cwiseQuotient(totals).mean();
    }
  }
  return shares;
}

State Fusion::state() const {
  State state;
  if (standards_.size() > 0) {
    state.put("ridge/novelty_standards", standards_);
  }
  for (std::size_t m = 0; const Member& member : ensemble_.members) {
    state.add(member.expert->state, member.view.prefix());
    state.put(member.view.prefix() + "usual", usual_[m++]);
  }
  return state;
}

} // namespace vicinal
