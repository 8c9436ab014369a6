#pragma once

#include "tasks/regress/unmoved.hpp"

// A regressor's ensemble. Its targets have a mean of 0 and a deviation of 1, and NaN for gaps.
namespace vicinal {

/// An estimate's weight is its variance to the minus this power.
inline constexpr float precision_power = 3;
/// The mean squared error of a member for a target that it does not answer.
inline constexpr float no_answer = 1e30F;
/// The least such error, which is about the rounding of the targets.
inline constexpr float least_error = 1e-10F;

/// With a row for each sample and a column for each target. A model may know no familiarity.
struct Found {
  Mat values;
  Mat variances;
  Row familiarity = {};
};

/// What a method learns: members, with their left-out answers and mean squared errors.
struct Learned {
  std::vector<Candidate> candidates;
  std::vector<Row> errors;
  /// All the method's choices, made anew for those targets. It gives the answers at their gaps.
  std::function<Mat(const Mat& targets)> choose_again = {};
};

class Fusion {
public:
  /// The columns of a member's array "usual", which has a row for each target: its left-out error;
  /// and in the field, the error and the variance to expect, and how its values are corrected.
  enum Usual : Index { left_out, expected, offset, variance, slope, count };

  Fusion() = default;
  Fusion(std::shared_ptr<const Unmoved> kind, const Learned& learned);
  /// From a model file's arrays. `member_of` opens each of the `views` that has any.
  Fusion(std::shared_ptr<const Unmoved> kind, const State& arrays, Index targets,
         const std::vector<View>& views,
         const std::function<Member(const View&, const State&)>& member_of);

  [[nodiscard]] Found operator()(const Mat& samples) const { return fused(ensemble_(samples)); }
  /// Each member's vote on the samples just as they are.
  [[nodiscard]] std::vector<Vote> votes_on(const Mat& samples) const;
  [[nodiscard]] Found fused(const std::vector<Vote>& votes) const;
  /// Corrects each member's slope and bias, by its votes on samples of the field.
  void adapt(const std::vector<Vote>& votes, const Mat& targets);

  /// The samples at the working size, where a correction outweighs them. Others are as `given`.
  [[nodiscard]] Mat repaired(const Mat& given, const Mat& samples) const;
  [[nodiscard]] const Unmoved& kind() const { return *kind_; }
  /// Each view's share of the vote, over all targets.
  [[nodiscard]] std::map<std::string, double> shares() const;
  [[nodiscard]] State state() const;

private:
  void weigh();
  [[nodiscard]] Inference inference_of(const std::vector<Vote>& votes) const;
  [[nodiscard]] Found fused(const Inference& inference) const;

  std::shared_ptr<const Unmoved> kind_;
  Ensemble ensemble_;
  std::vector<Mat> usual_;
  /// For each member and target, its weight over that of the member.
  Mat shares_;
  /// What standardises the members' novelty. Empty if no member can tell novelty.
  Mat standards_;
};

/// The members' left-out answers.
std::vector<Vote> votes_of(const Learned& learned);
/// A member's name, if its view has that many members before it.
std::string member_name(const std::string& view, Index before);

} // namespace vicinal
