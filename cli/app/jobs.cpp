#include "jobs.hpp"

#include "base/fail.hpp"
#include "io/formats/files.hpp"

#include <csignal>
#include <fcntl.h>
#include <regex>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>

extern char** environ; // NOLINT(readability-redundant-declaration): only glibc declares it

namespace vicinal::cli {
namespace {

/// Only flags whose files go through `within_reach`, each with its value in the same word.
void check_words(const Labels& words) {
  static const std::regex verb("info|look|train|predict|report|suggest|suspects|enroll|calibrate");
  static const std::regex flag(
      "--(target|drop|groups|labels|join|label-pattern|label-depth|layout|variable|header|decimal|"
      "exclude|units|range|resize|window|region|method|good|as|rows|reject|false-alarms|count|"
      "model|"
      "output)=|--json|--names|--skip-incomplete");
  if (words.empty() || !std::regex_match(words[0].substr(0, 100), verb)) {
    fail<OptionError>("the app does not run that command");
  }
  for (const std::string& word : words) {
    const std::string name = word.substr(0, std::min<std::size_t>(word.find('='), 100) + 1);
    if (word.find('\0') != std::string::npos ||
        (word.starts_with('-') && word != "--encoder=dinov2-small" &&
         !std::regex_match(name, flag))) {
      fail<OptionError>("the app does not pass on ", name);
    }
  }
}

std::string written_to(fs::path output, const char* ending) {
  return ByteSource(output += ending).read(Index{1} << 31);
}

} // namespace

std::optional<int> spawn(const Labels& words, const fs::path& output) {
  std::vector<char*> arguments;
  for (const std::string& word : words) {
    arguments.push_back(const_cast<char*>(word.c_str()));
  }
  arguments.push_back(nullptr);
  const std::array<std::string, 3> files{"/dev/null", output.string() + ".out",
                                         output.string() + ".err"};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int descriptor = 0; const std::string& file : files) {
    posix_spawn_file_actions_addopen(&actions, descriptor, file.c_str(),
                                     descriptor == 0 ? O_RDONLY : O_WRONLY | O_CREAT, 0600);
    ++descriptor;
  }
  pid_t process = 0;
  const int error =
      posix_spawnp(&process, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? std::optional(process) : std::nullopt;
}

Jobs::Jobs(Labels launcher, fs::path scratch)
    : launcher_(std::move(launcher)), scratch_(std::move(scratch)) {
  launcher_.insert(launcher_.end(), {"--within=.", "--within=" + scratch_.string()});
}

Jobs::Job Jobs::polled(const std::string& key, const Labels& words) {
  const std::scoped_lock lock(mutex_);
  if (!jobs_.contains(key)) {
    check_words(words);
    Labels all = launcher_;
    all.insert(all.end(), words.begin(), words.end());
    const fs::path output = scratch_ / concat("job-", jobs_.size());
    const auto process = spawn(all, output);
    if (!process) {
      fail("the command could not be started; give it a folder in place of so many files");
    }
    jobs_.emplace(key, Job{*process, output});
  }
  Job& job = jobs_.at(key);
  if (int status = 0; !job.status && waitpid(job.process, &status, WNOHANG) != 0) {
    job.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }
  return job;
}

Json Jobs::run(const std::string& key, const Labels& words) {
  using namespace std::chrono_literals;
  Job job = polled(key, words);
  for (int wait = 0; wait < 100 && !job.status; ++wait) {
    std::this_thread::sleep_for(3ms);
    job = polled(key, words);
  }
  // As a terminal would show it: a line of progress is erased by what follows.
  Json found{{"err", Json::array()}, {"remedies", Json::array()}, {"progress", ""}};
  const std::string said = written_to(job.output, ".err");
  for (const auto whole : std::views::split(said, '\n')) {
    constexpr std::string_view erase = "\r\033[K";
    std::string line(whole.begin(), whole.end());
    line.erase(0, line.rfind(erase) == std::string::npos ? 0 : line.rfind(erase) + erase.size());
    if (whole.end() == said.end()) {
      found["progress"] = line;
    } else {
      found[line.starts_with("--") ? "remedies" : "err"].push_back(line);
    }
  }
  if (job.status) {
    found.update({{"status", *job.status}, {"out", written_to(job.output, ".out")}});
  }
  return found;
}

void Jobs::cancel() {
  const std::scoped_lock lock(mutex_);
  for (Job& job : std::views::values(jobs_)) {
    if (int status = 0; !job.status) {
      kill(job.process, SIGTERM);
      waitpid(job.process, &status, 0);
      job.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    }
  }
}

} // namespace vicinal::cli
