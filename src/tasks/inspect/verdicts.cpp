#include "tasks/inspect/verdicts.hpp"

#include "base/fail.hpp"
#include "base/number.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>
#include <regex>
#include <set>

namespace vicinal {
namespace {

struct Wording {
  bool has_good = false;
  bool has_faulty = false;
  bool is_negated = false;
  bool says_more = false;

  /// "Pass/Fail" has none.
  [[nodiscard]] std::optional<bool> verdict() const {
    return has_good == has_faulty ? std::nullopt : std::optional(has_good != is_negated);
  }
};

Wording wording_of(const std::string& text) {
  const auto any_of = [](const char* words) { return std::regex(words, std::regex::icase); };
  static const std::regex word = any_of("[a-z\x80-\xff]+");
  static const std::regex good =
      any_of("good|ok|okay|normal|pass(ed)?|sound|intact|conforming|inliers?|healthy|accepted");
  static const std::regex faulty =
      any_of("bad|ng|nok|abnormal|anomal(y|ies|ous)|fault(s|y)?|fail(ed|ures?)?|defect(s|ive)?|"
             "reject(s|ed)?|damaged|broken|outliers?|nonconforming");
  static const std::regex negation = any_of("no|not|non|free|without");
  static const std::regex filler = any_of("(part|sample|image|picture|photo|product|piece|item|one)"
                                          "s?|data|spectra|files|test|train(ing)?|is|has");
  constexpr std::size_t longest = 200; // a label that says so much says no verdict
  Wording found;
  const std::string start = text.substr(0, longest);
  for (std::sregex_iterator next(start.begin(), start.end(), word), end; next != end; ++next) {
    const auto is = [&](const std::regex& words) { return std::regex_match(next->str(), words); };
    found.has_faulty |= is(faulty);
    found.has_good |= is(good);
    found.is_negated |= is(negation);
    found.says_more |= !is(faulty) && !is(good) && !is(negation) && !is(filler);
  }
  return found;
}

/// Whether a column's heading, such as "Machine failure" or "isOK", says that it marks good
/// samples.
std::optional<bool> marks_good(const std::string& heading) {
  static const std::regex is("^(is|has)", std::regex::icase);
  return wording_of(std::regex_replace(heading.substr(0, 100), is, "")).verdict();
}

/// One key for 1, +1, 1.0 and TRUE, and for any letter case of a word.
std::string verdict_key(const std::string& label) {
  std::string text = label;
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  const double number = real_or_nan(std::string_view(text).substr(text.starts_with('+') ? 1 : 0));
  return text == "true" || number == 1    ? "1"
         : text == "false" || number == 0 ? "0"
         : number == -1                   ? "-1"
                                          : text;
}

bool is_gap(const std::string& label) { return label.empty() || label == "nan" || label == "<NA>"; }

bool is_among(const std::string& label, const Labels& labels) {
  return std::ranges::count(labels, verdict_key(label), verdict_key) > 0;
}

/// A label with a comma in it is matched whole first.
Labels asked_labels(const std::string& asked, const Labels& distinct) {
  Labels all;
  for (const auto part : std::views::split(asked, ',')) {
    all.emplace_back(part.begin(), part.end());
  }
  return is_among(asked, distinct) ? Labels{asked} : all;
}

/// What stands for each sample's label. Where there are none, that is the name of its folder, if
/// that or a folder beside it says good or faulty. The folder above speaks for one that does not.
Labels labels_or_folders(const TrainingSet& data, const std::string& asked) {
  Labels texts = data.labels;
  texts.resize(data.samples.rows);
  const auto name_of = [](const std::filesystem::path& own) { return own.filename().string(); };
  const auto speaks = [&](const std::filesystem::path& own) {
    return says_good(name_of(own)).has_value() ||
           is_among(name_of(own), asked_labels(asked, {name_of(own)}));
  };
  std::map<std::filesystem::path, std::string> folders;
  for (const std::string& name : data.names) {
    folders[std::filesystem::path(name).parent_path()];
  }
  std::set<std::filesystem::path> sorted_into;
  for (const auto& folder : std::views::keys(folders)) {
    if (!folder.empty() && speaks(folder) && says_good(name_of(folder)).value_or(true)) {
      sorted_into.insert(folder.parent_path());
    }
  }
  for (auto& [folder, text] : folders) {
    const std::filesystem::path above = folder.parent_path();
    text = folder.empty()                                  ? ""
           : speaks(folder) || sorted_into.contains(above) ? name_of(folder)
           : says_good(name_of(above)).has_value()         ? name_of(above)
                                                           : "";
  }
  for (std::size_t i = 0; i < std::min(texts.size(), data.names.size()); ++i) {
    const auto folder = std::filesystem::path(data.names[i]).parent_path();
    if (data.labels.empty() || (texts[i] == name_of(folder) && !folders[folder].empty())) {
      texts[i] = folders[folder];
    }
  }
  return texts;
}

[[noreturn]] void ask_for_good(const Labels& distinct, bool is_fit) {
  constexpr std::size_t most_remedies = 6;
  Remedies remedies;
  for (const std::string& label : distinct | std::views::take(is_fit ? most_remedies : 0)) {
    remedies.hints.push_back({"good", label});
  }
  fail("cannot tell which label marks the good samples, among ", listed(distinct), "; ",
       is_fit ? Message("name it with ", Hint{"good"}, ", or give ", Hint{"good", "all"},
                        " if none is a fault")
              : Message("label them good or faulty"),
       remedies);
}

/// The value of a flag that means good, if the labels are those of one.
std::optional<std::string> good_flag(const TrainingSet& data, const Labels& distinct, bool is_fit) {
  const auto are_within = [&](const Labels& values) {
    return std::ranges::all_of(distinct, [&](const auto& own) { return is_among(own, values); });
  };
  const auto name = marks_good(data.schema.target);
  // Tools differ in which value is good, so one that is taken for faulty may not be the usual one.
  const auto is_usual = [&](const char* value) {
    const auto count = std::ranges::count(data.labels, value, verdict_key);
    return !name && count > 2 * (std::ssize(data.labels) - count);
  };
  if (is_among("-1", distinct) && (are_within({"1", "-1"}) || are_within({"0", "-1"}))) {
    if (is_fit && distinct.size() > 1 && is_usual("-1")) {
      ask_for_good(distinct, is_fit);
    }
    return is_among("0", distinct) ? "0" : name.value_or(true) ? "1" : "-1";
  }
  if (name && (are_within({"yes", "no"}) || are_within({"y", "n"}))) {
    return std::string(*name ? "yes" : "no").substr(0, distinct[0].size() > 1 ? 3 : 1);
  }
  if (!are_within({"0", "1"})) {
    return {};
  }
  if (is_usual("1")) {
    return is_fit && distinct.size() == 1 ? "1" : (ask_for_good(distinct, is_fit), "");
  }
  return name.value_or(false) ? "1" : "0";
}

Labels good_among(const TrainingSet& data, const Labels& distinct, const GoodLabels& known) {
  const bool is_fit = !known.learned;
  const auto those = [&](const auto& test) {
    Labels some;
    std::ranges::copy_if(distinct, std::back_inserter(some), test);
    return some;
  };
  if (known.asked == "all" && !is_among("all", distinct)) {
    return those([&](const auto& label) { return is_fit || says_good(label).value_or(true); });
  }
  const Labels own = known.learned.value_or(asked_labels(known.asked, distinct));
  if (is_fit && !own.empty()) {
    for (const std::string& label : own) {
      if (!is_among(label, distinct)) {
        fail(Hint{"good", label}, ": no sample has that label; ",
             distinct.empty() ? Message("they have none; say where they are with ", Hint{"target"},
                                        " or ", Hint{"label_pattern"})
                              : Message("they have ", listed(distinct)));
      }
    }
    return those([&](const auto& label) { return is_among(label, own); });
  }
  Labels good = those(
      [&](const auto& label) { return is_among(label, own) || says_good(label).value_or(false); });
  const bool knows_its_flag = is_among("-1", own) || ((is_among("0", own) || is_among("1", own)) &&
                                                      !is_among("-1", distinct));
  if (!good.empty() || distinct.empty() || knows_its_flag) {
    return good;
  }
  if (const auto flag = good_flag(data, distinct, is_fit)) {
    return those([&](const auto& label) { return is_among(label, {*flag}); });
  }
  // A single label sets no samples apart. Beside words for faulty, another may be a fault too.
  const Labels open = those([](const auto& label) { return !says_good(label).has_value(); });
  if (is_fit && distinct.size() > 1 && !open.empty()) {
    ask_for_good(open, true);
  }
  return is_fit ? open : Labels();
}

} // namespace

std::optional<bool> says_good(const std::string& text) {
  const Wording found = wording_of(text);
  return found.says_more ? std::nullopt : found.verdict();
}

bool hints_at_verdict(const std::string& text) {
  const Wording found = wording_of(text);
  return found.has_faulty || (found.has_good && !found.says_more);
}

void fill_in_good(Labels& labels, const std::string& heading) {
  const std::set<std::string> distinct(labels.begin(), labels.end());
  const auto may_be_good = [](const std::string& label) {
    return says_good(label) == true || is_among(label, {"0", "-1", "no", "n", "none"});
  };
  if (marks_good(heading) == false && std::ranges::none_of(distinct, may_be_good)) {
    std::ranges::replace_if(labels, is_gap, "good");
  }
}

Verdicts verdicts_of(const TrainingSet& data, const GoodLabels& known) {
  Labels texts = labels_or_folders(data, known.asked);
  if (!data.labels.empty() && known.asked.empty()) {
    fill_in_good(texts, data.schema.target);
  }
  std::set<std::string> distinct(texts.begin(), texts.end());
  std::erase_if(distinct, is_gap);
  const Labels given(distinct.begin(), distinct.end());
  if (!known.learned && known.asked.empty() && given.size() == 1 && says_good(given[0]) != true &&
      2 * std::ranges::count_if(data.labels, is_gap) > std::ssize(data.labels)) {
    fail("most samples have no label, and the others have ", given[0],
         "; if those without one are good, label them so", Remedies{{{"good", given[0]}}});
  }
  Verdicts found{{}, good_among(data, given, known), {}};
  const Labels& good = found.good_labels;
  for (const std::string& text : texts) {
    const auto place = std::ranges::lower_bound(good, text);
    const bool is_good = place != good.end() && *place == text;
    found.places.push_back(is_good ? place - good.begin() : -1);
    found.each.emplace_back(distinct.contains(text) ? (is_good ? "good" : "faulty")
                            : data.labels.empty()   ? "good"
                                                    : "");
  }
  return found;
}

} // namespace vicinal
