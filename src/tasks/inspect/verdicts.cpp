#include "tasks/inspect/verdicts.hpp"

#include "base/fail.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <regex>
#include <set>

namespace vicinal {

std::optional<bool> says_good(const std::string& text, bool alone) {
  static const std::regex word("[a-z]+", std::regex::icase);
  static const std::regex good("good|ok|okay|normal|pass(ed)?|sound|intact|conforming|inliers?",
                               std::regex::icase);
  static const std::regex faulty("bad|ng|nok|abnormal|anomal(y|ies|ous)|fault(s|y)?|fail(ed)?|"
                                 "defect(s|ive)?|reject(s|ed)?|damaged|broken|outliers?",
                                 std::regex::icase);
  static const std::regex negation("no|not|non|free|without", std::regex::icase);
  constexpr std::size_t longest = 200; // a label that says so much says no verdict
  std::optional<bool> verdict;
  bool is_negated = false;
  const std::string start = text.substr(0, longest);
  for (std::sregex_iterator next(start.begin(), start.end(), word), end; next != end; ++next) {
    if (std::regex_match(next->str(), faulty)) {
      verdict = false;
    } else if (std::regex_match(next->str(), good)) {
      verdict = verdict.value_or(true);
    } else if (std::regex_match(next->str(), negation)) {
      is_negated = true;
    } else if (alone) {
      return {};
    }
  }
  return verdict ? std::optional(*verdict != is_negated) : std::nullopt;
}

Labels verdicts_of(const TrainingSet& data, const Judge& judge, std::vector<Note>& notes) {
  const bool has_labels = !data.labels.empty();
  Labels texts = data.labels;
  for (Index i = 0; !has_labels && i < data.samples.rows; ++i) {
    const std::filesystem::path name = i < std::ssize(data.names) ? data.names[i] : "";
    texts.push_back(name.parent_path().filename());
  }
  std::set<std::string> distinct(texts.begin(), texts.end());
  distinct.erase("");
  std::map<std::string, std::optional<bool>> said;
  for (const std::string& text : distinct) {
    said[text] = says_good(text, !has_labels);
  }
  if (has_labels && distinct.contains("-1") && distinct.size() <= 2) { // as scikit-learn marks them
    for (auto& [text, verdict] : said) {
      verdict = text != "-1";
    }
  }
  if (has_labels &&
      std::ranges::none_of(said, [](const auto& entry) { return entry.second.has_value(); })) {
    for (const auto& [text, verdict] : judge(distinct)) {
      said[text] = verdict;
      if (!verdict) {
        notes.push_back({Note::Type::warning, Message("the label ", text,
                                                      " is taken for faulty; to be sure, call the "
                                                      "samples good and faulty")});
      }
    }
  }
  const bool names_good = has_labels && std::ranges::any_of(said, [](const auto& entry) {
                            return entry.second.value_or(false);
                          });
  const auto unclear = std::ranges::count_if(said, [](const auto& entry) { return !entry.second; });
  // Two words are likely to be verdicts, such as yes and no. Numbers may be any classes.
  const auto is_number = [](const std::string& text) {
    return text.find_first_not_of("+-.0123456789e") == std::string::npos;
  };
  if (has_labels && unclear == 2 && said.size() == 2 && std::ranges::none_of(distinct, is_number)) {
    fail("cannot tell whether '", *distinct.begin(), "' or '", *distinct.rbegin(),
         "' marks the good samples; label those good, or leave the labels out with ",
         Hint{"labels", "none"}, " if they are no verdicts");
  }
  if (has_labels && !names_good && unclear > 1) {
    notes.push_back({Note::Type::warning,
                     Message("no label is 'good', so the samples of every class count as good")});
  }
  for (std::string& text : texts) {
    // Beside a label for the good samples, any other names a sort of fault.
    text = has_labels && text.empty() ? "" : said[text].value_or(!names_good) ? "good" : "faulty";
  }
  return texts;
}

} // namespace vicinal
