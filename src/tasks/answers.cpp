#include "tasks/answers.hpp"

#include "base/fail.hpp"
#include "base/number.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/selection/calibration.hpp"
#include "solvers/coding/partial.hpp"
#include "tasks/prepare.hpp"

#include <mutex>

namespace vicinal {
namespace {

/// Where only labels are wanted, so many samples are unmixed to warn of mixtures: the least sure.
constexpr Index closely_seen = 16;

/// No NaN passes for an answer.
Findings finite_findings(const Task& task, const Mat& batch, Need need) {
  Findings found = task.find(batch, need);
  if (!is_finite(found.scores) || !is_finite(found.probabilities) ||
      !is_finite(found.familiarity)) {
    fail("the model gives no number for some of these samples; their values may be too large for "
         "it, or its file may be damaged");
  }
  return found;
}

/// The second score, over the first.
float ambiguity_of(const Row& scores) {
  const Row two = scores(most_alike(scores, 2));
  return two[0] > 0 ? two[two.size() - 1] / two[0] : 1;
}

std::optional<Message> remark_on_mixtures(const Task& task, const std::vector<Indices>& parts,
                                          const Question& question, bool is_partial) {
  Labels mixed;
  for (Index row = 0; row < std::ssize(parts); ++row) {
    if (!parts[row].empty()) {
      mixed.push_back(
          concat(question.name_of(row), " (", listed(take(task.classes, parts[row])), ")"));
    }
  }
  if (mixed.empty()) {
    return {};
  }
  return Message(is_partial ? "at least " : "", mixed.size(),
                 mixed.size() > 1 ? " samples look" : " sample looks",
                 " like a mixture, whose shares unmix gives: ", listed(mixed, 5));
}

} // namespace

AnswerColumn AnswerColumn::of(std::string name, const Row& numbers, int digits) {
  AnswerColumn column{std::move(name), {}};
  for (const float number : numbers) {
    column.cells.push_back(std::isnan(number) ? "" : with_digits(number, digits));
  }
  return column;
}

std::vector<AnswerColumn> Task::columns(const Answers& answers, const Question& question) const {
  if (question.coverage) {
    fail("values and intervals need a model of regress or pls, and this one is of ", method->name);
  }
  std::vector<AnswerColumn> all;
  for (Index rank = 0; rank < answers.ranked.cols(); ++rank) {
    const std::string suffix = rank > 0 ? concat("_", rank + 1) : "";
    const auto own = answers.ranked.col(rank);
    all.push_back({"label" + suffix, take(classes, {own.begin(), own.end()}), true});
    if (answers.confidence.cols() > 0) {
      all.push_back(AnswerColumn::of("confidence" + suffix, answers.confidence.col(rank)));
    }
  }
  for (std::size_t i = 0; i < answers.unknown.size(); ++i) {
    if (answers.unknown[i]) {
      all.at(1).cells[i].clear();
      all[0].cells[i] = answers.unknown_label;
    }
  }
  for (const auto& [name, numbers] : answers.figures) {
    all.push_back(AnswerColumn::of(name, numbers));
  }
  return all;
}

Indices flat_rows(const Task& task, const MatRef& samples) {
  Indices rows = all_indices(samples.rows());
  std::erase_if(rows, [&](Index i) { return !samples.row(i).isConstant(samples(i, 0), 0); });
  const Mat flat = take_rows(samples, rows);
  return rows.empty() ? rows
                      : take(rows, task.blank_rows(task.kind->conformed(flat).value_or(flat)));
}

Answers answer(const Task& task, MatrixView samples, const Question& question) {
  const Queries queries(task, samples);
  samples = queries.view();
  const Index count = samples.rows;
  const Index top = std::min(question.top, std::ssize(task.classes));
  const float threshold = question.reject ? rejection_threshold(task, *question.reject) : 0;
  const bool rates = question.rates || question.reject;
  Answers all{Dense<Index>(count, top), Mat(count, 0), Row::Constant(count, NAN),
              std::vector<bool>(count),
              std::ranges::count(task.classes, "unknown") > 0 ? "(unknown)" : "unknown"};
  const Need need = count <= closely_seen ? Need::everything : Need::scores;
  std::vector<Indices> parts(count);
  Row ambiguities(count);
  std::once_flag sized;
  const auto answer_batch = [&](Index first, const Mat& batch) {
    const Findings found = finite_findings(task, batch, rates ? Need::everything : need);
    const bool has_confidence = rates && found.probabilities.size() > 0;
    std::call_once(sized, [&] {
      all.confidence.resize(count, has_confidence ? top : 0);
      for (const auto& figure : found.figures) {
        all.figures.emplace_back(figure.first, Row(count));
      }
    });
    for (Index i = 0; i < batch.rows(); ++i) {
      Indices best = most_alike(found.scores.row(i), std::max<Index>(top, 2));
      ambiguities[first + i] = ambiguity_of(found.scores(i, best));
      best.resize(top);
      std::ranges::copy(best, all.ranked.row(first + i).begin());
      if (has_confidence) {
        all.confidence.row(first + i) = found.probabilities(i, best);
      }
    }
    all.familiarity.segment(first, found.familiarity.size()) = found.familiarity;
    std::ranges::copy(found.parts, parts.begin() + first);
    for (std::size_t k = 0; k < found.figures.size(); ++k) {
      all.figures[k].second.segment(first, batch.rows()) = found.figures[k].second;
    }
  };
  for_batches(mapped(samples), all_indices(count), answer_batch, std::ssize(task.classes));
  if (question.reject) {
    all.figures.emplace_back("familiarity", all.familiarity);
    for (Index i = 0; i < count; ++i) {
      all.unknown[i] = all.familiarity[i] < threshold;
    }
  }
  if (question.top > 1 && all.confidence.cols() == 0 && !all.figures.empty()) {
    fail<OptionError>("a model of ", task.method->name, " ranks no classes; leave out ",
                      Hint{"top"});
  }
  all.blank = flat_rows(task, mapped(samples));
  all.mismatch = task.mismatch(mapped(samples), all.familiarity, question.reject);
  if (question.name_of && !all.mismatch) {
    const bool is_partial = !rates && need != Need::everything && !task.schema.axis.empty();
    if (is_partial) {
      const Indices rows = most_alike(ambiguities, closely_seen);
      const Findings found = task.find(take_rows(mapped(samples), rows), Need::everything);
      for (std::size_t k = 0; k < found.parts.size(); ++k) {
        parts[rows[k]] = found.parts[k];
      }
    }
    all.remark = remark_on_mixtures(task, parts, question, is_partial);
    all.remark = all.remark ? all.remark : task.remark(all, question);
  }
  return all;
}

Matrix map_findings(const Task& task, MatrixView samples, bool rate,
                    const std::function<Mat(const Findings&)>& part) {
  const Queries queries(task, samples);
  samples = queries.view();
  const auto step = [&](const Mat& batch) {
    return part(finite_findings(task, batch, rate ? Need::everything : Need::scores));
  };
  return map_batches(mapped(samples), all_indices(samples.rows), step, std::ssize(task.classes));
}

float rejection_threshold(const Task& task, double rate) {
  const Row& known = task.known_familiarities();
  if (!(rate > 0 && rate < 1)) {
    fail<OptionError>("a false-rejection rate of ", rate,
                      " is not allowed: give a share between 0 and 1, as in 0.05");
  }
  if (known.size() == 0) {
    fail("a threshold needs a sample that can be held out; enrol another sample of some class, or "
         "a third class");
  }
  return conformal_threshold(known, rate);
}

double least_rejection_rate(const Task& task) {
  // A new sample is as likely to fall in any of the gaps between the held-out ones, or beyond them.
  return 1 / static_cast<double>(1 + task.known_familiarities().size());
}

std::optional<Message> rate_warning(const Task& task, double rate) {
  const Promise promise(task.known_familiarities().size(), rate);
  return promise.is_kept()
             ? std::nullopt
             : std::optional(Message(promise.text("samples of known classes", "be rejected")));
}

} // namespace vicinal
