// Past the closed form, each view's search passes over thousands of atoms. A query that is almost a
// copy of a reference is spared all but one of those searches.
#include "methods/lclrd_span.hpp"
#include "tasks/classify/library/library.hpp"

namespace vicinal {
namespace {

/// The member that searches, and outweighs all the others together. There is none beside a ridge,
/// which sees what the views ignore.
std::optional<Index> majority_of(const std::vector<Member>& members) {
  const auto heaviest = std::ranges::max_element(members, {}, &Member::weight);
  float others = -heaviest->weight;
  for (const Member& member : members) {
    others += member.view.kernel ? INFINITY : member.weight;
  }
  return members.size() > 1 && heaviest->view.spatial && heaviest->weight > others &&
                 !is_span(heaviest->expert->state)
             ? std::optional(heaviest - members.begin())
             : std::nullopt;
}

} // namespace

Inference infer_with_matches(const Ensemble& ensemble, const Mat& samples) {
  constexpr float matching_lead = 0.75F; // which the other views could not overturn
  const auto majority = ensemble.usual_lead > 0 ? majority_of(ensemble.members) : std::nullopt;
  if (!majority) {
    return ensemble(samples);
  }
  const Member& judge = ensemble.members[*majority];
  const Hypothesis first = ensemble.kind->first_hypothesis(samples, ensemble.skipped);
  Opinion opinion = judge.ask(first);
  const Mat two = top_two(opinion.values);
  Indices matches;
  Indices rest;
  for (Index i = 0; i < samples.rows(); ++i) {
    const bool is_match =
        two(i, 0) - two(i, 1) > matching_lead && opinion.residual[i] < judge.usual_residual;
    (is_match ? matches : rest).push_back(i);
  }
  Inference inference{samples.rows()};
  if (!rest.empty()) {
    const Hypothesis others = first.rows(rest);
    std::vector<Vote> votes;
    votes.reserve(ensemble.members.size());
    for (const Member& member : ensemble.members) {
      votes.push_back(
          {std::ssize(votes), &member == &judge ? opinion.rows(rest) : member.ask(others)});
    }
    inference.evidence = ensemble.infer(others, std::move(votes)).evidence;
    for (Evidence& one : inference.evidence) {
      one.rows = take(rest, one.rows);
    }
  }
  if (!matches.empty()) {
    std::vector<Vote> alone;
    alone.push_back({*majority, rest.empty() ? std::move(opinion) : opinion.rows(matches)});
    inference.evidence.push_back(ensemble.weighed(first.rows(matches), matches, std::move(alone)));
  }
  return inference;
}

} // namespace vicinal
