#include "command.hpp"

#include "base/atomic_write.hpp"
#include "base/fail.hpp"
#include "base/openblas.hpp"
#include "base/reach.hpp"
#include "commands.hpp"

#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace vicinal::cli {
namespace {

int report_failure(std::string_view message, int status) {
  clear_progress();
  std::cerr << "vicinal: " << printable(message) << '\n';
  return status;
}

void stop_cleanly(int signal) {
  abandon_write(); // NOLINT(bugprone-signal-handler): it only unlinks
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

int parse_and_run(const Labels& words, const Program& program) {
  CLI::App app("Learns to recognise from few samples, even damaged ones.", "vicinal");
  app.set_version_flag("--version", "vicinal " + version());
  app.require_subcommand(0, 1);
  app.footer("Examples:\n"
             "  vicinal app\n"
             "  vicinal train faces/ -o faces.vicinal\n"
             "  vicinal predict faces.vicinal photo.png\n"
             "  vicinal evaluate data.mat --train-per-class 10 --corrupt salt:0.25");
  app.add_option_function<std::vector<std::filesystem::path>>("--within", confine_to,
                                                              "As the app runs it")
      ->allow_extra_args(false)
      ->group("");
  add_app(app, program);
  for (const auto add : {add_train, add_predict, add_unmix, add_evaluate, add_transform, add_repair,
                         add_enroll, add_calibrate, add_suggest, add_suspects, add_report, add_info,
                         add_methods, add_reproduce, add_look}) {
    add(app);
  }
  try {
    app.parse(Labels(words.rbegin(), words.rend() - 1));
  } catch (const CLI::ParseError& error) {
    return error.get_exit_code() == 0
               ? app.exit(error)
               : report_failure(std::string(error.what()) + "; see --help", 2);
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return 2;
  }
  return std::cout.flush() ? 0 : report_failure("cannot write to standard output", 1);
}

} // namespace

int run_command(const Labels& words, const Program& program) {
  // A closed descriptor would go to the first file that is opened. One that only reads stays
  // unwritable.
  for (int descriptor = 0; descriptor <= STDERR_FILENO; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) {
      open("/dev/null", O_RDONLY);
    }
  }
  for (const int failed_write : {SIGXFSZ, SIGPIPE}) { // these then fail like a full disk
    std::signal(failed_write, SIG_IGN);
  }
  for (const int stop : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(stop, stop_cleanly) == SIG_IGN) {
      std::signal(stop, SIG_IGN);
    }
  }
  choose_blas_kernels();
  try {
    return parse_and_run(words, program);
  } catch (const std::bad_alloc&) {
    return report_failure("out of memory; use fewer samples, or --resize for pictures", 1);
  } catch (const std::exception& error) {
    const Message message = message_of(error);
    const int status = report_failure(worded(message),
                                      dynamic_cast<const OptionError*>(&error) != nullptr ? 2 : 1);
    std::cerr << remedied(message, words);
    return status;
  }
}

} // namespace vicinal::cli
