#include "terminal.hpp"

#include "base/atomic_write.hpp"
#include "base/reach.hpp"
#include "base/unicode.hpp"
#include "model/front_end.hpp"

#include <algorithm>
#include <fmt/ranges.h>
#include <iostream>
#include <regex>
#include <unistd.h>

namespace vicinal::cli {
namespace {

std::string progress_line;

} // namespace

void write_output(const std::string& path, const std::function<void(std::ostream&)>& write) {
  path.empty() || path == "-" ? write(std::cout) : write_atomically(path, write);
}

void show_progress(std::string_view step, double share) {
  static const bool on_terminal =
      isatty(STDERR_FILENO) != 0 || is_confined(); // the app shows it too
  constexpr int width = 24;
  const std::string line =
      fmt::format("[{:<{}}] {}", std::string(static_cast<std::size_t>(share * width), '='), width,
                  printable(step));
  if (on_terminal && line != progress_line) {
    progress_line = line;
    std::cerr << "\r\033[K" << line << std::flush;
  }
}

void clear_progress() {
  if (!progress_line.empty()) {
    progress_line.clear();
    std::cerr << "\r\033[K" << std::flush;
  }
}

std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, [](unsigned char c) { return c < 0x20 || c == 0x7F; }, '?');
  if (!is_utf8(shown)) {
    std::ranges::replace_if(shown, [](unsigned char c) { return c >= 0x80; }, '?');
  }
  // The C1 controls, and the marks that reverse the direction of text.
  static const std::regex steering("\xC2[\x80-\x9F]|\xE2\x80[\xAA-\xAE]|\xE2\x81[\xA6-\xA9]");
  return std::regex_replace(shown, steering, "?");
}

std::string worded(const Message& message) {
  return message.text([](Hint hint) {
    std::ranges::replace(hint.option, '_', '-');
    return "--" + hint.option + (hint.value.empty() ? "" : " " + hint.value);
  });
}

std::string remedied(const Message& message, const Labels& words) {
  const auto quoted = [](const std::string& word) {
    static const std::regex plain(R"([\w./:,@%+=-]+)");
    static const std::regex quote("'");
    return word.size() < 1000 && std::regex_match(word, plain)
               ? word
               : "'" + std::regex_replace(word, quote, R"('\'')") + "'";
  };
  std::string text;
  for (const Hint& remedy : message.remedies) {
    const std::string flag = worded(Message(Hint{remedy.option}));
    if (is_confined()) { // the app makes a button of each
      text += printable(flag + (remedy.value.empty() ? "" : "=" + remedy.value)) + "\n";
      continue;
    }
    Labels command;
    for (std::size_t k = 0; k < words.size(); ++k) { // without what was given for that flag
      if (words[k] == flag && !remedy.value.empty()) {
        ++k;
      } else if (!words[k].starts_with(flag + "=")) {
        command.push_back(quoted(words[k]));
      }
    }
    command.push_back(remedy.value.empty()
                          ? flag
                          : flag + (remedy.value[0] == '-' ? "=" : " ") + quoted(remedy.value));
    text += printable(fmt::format("{}", fmt::join(command, " "))) + "\n";
  }
  return text;
}

std::string describe_target(const Model& model) {
  std::string text;
  for (const auto& [name, least, greatest, error] : model.targets()) {
    text += fmt::format("target: {}, from {:g} to {:g}\n", printable(name), least, greatest);
  }
  const std::string& name = model.schema().target;
  return text.empty() && !name.empty() ? "target: " + printable(name) + "\n" : text;
}

std::string spelled_out(const Settings& settings) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : settings) {
    const auto* real = std::get_if<double>(&value);
    pairs.push_back(
        key + "=" +
        (real != nullptr ? fmt::format("{}", static_cast<float>(*real)) : to_string(value)));
  }
  return fmt::format("{}", fmt::join(pairs, " "));
}

std::string describe(const Model& model) {
  const FitReport& report = model.report();
  std::string text;
  if (const std::string shape = to_string(model.settings().at("shape"));
      shape != "flat" || report.views.size() > 1) {
    std::vector<std::string> shares;
    shares.reserve(report.views.size());
    for (const auto& [name, share] : report.views) {
      shares.push_back(fmt::format("{} {:.0f} %", printable(name), 100 * share));
    }
    text += fmt::format("shape: {}\n", shape);
    text += shares.empty() ? "" : fmt::format("views: {}\n", fmt::join(shares, ", "));
  }
  if (report.inferred > 0) {
    text += fmt::format("labels: {} given, {} inferred\n", report.given, report.inferred);
  }
  text += report.tuned.empty() ? "" : fmt::format("tuning chose: {}\n", spelled_out(report.tuned));
  if (const std::string summary = task_of(model).summary(); !summary.empty()) {
    for (const auto line : std::views::split(summary, '\n')) {
      text += printable(std::string(line.begin(), line.end())) + "\n";
    }
  }
  for (const SolverReport& solver : report.solvers) {
    if (solver.iterations == 0) { // it had nothing to do
      continue;
    }
    text += solver.converged
                ? fmt::format("{} solver: converged in {} iterations\n", printable(solver.name),
                              solver.iterations)
                : fmt::format("{} solver: NOT converged after {} iterations; raise max_iter\n",
                              printable(solver.name), solver.iterations);
  }
  return text;
}

} // namespace vicinal::cli
