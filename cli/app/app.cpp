#include "base/fail.hpp"
#include "commands.hpp"
#include "io/formats/files.hpp"
#include "site.hpp"

#include <csignal>
#include <fstream>
#include <thread>

namespace vicinal::cli {
namespace {

std::atomic<int> stopping_signal = 0;

/// Through a private file, since other users can read a process's arguments.
void open_in_browser(const std::string& address, const fs::path& scratch) {
  const fs::path page = scratch / "open.html";
  std::ofstream(page) << R"(<meta http-equiv="refresh" content="0;url=)" << address << "\">\n";
  std::ignore =
      spawn({"xdg-open", page}, scratch / "browser") || spawn({"open", page}, scratch / "browser");
}

struct AppCommand {
  Program program;
  std::string start = ".";
  bool no_browser = false;

  void add_to(CLI::App& command) {
    command
        .add_option("FOLDER_OR_MODEL", start,
                    "The folder of your data, or a model to ask (the current folder)")
        ->check(CLI::ExistingPath.description(""));
    command.add_flag("--no-browser", no_browser, "Only print the page's address");
  }

  void run() const {
    const fs::path path = fs::canonical(start);
    const bool is_model = !is_directory(path);
    if (is_model) {
      std::ignore = Model::load(start);
    }
    fs::current_path(is_model ? path.parent_path() : path);
    for (const int stop : {SIGINT, SIGTERM, SIGHUP}) {
      if (std::signal(stop, [](int signal) { stopping_signal = signal; }) == SIG_IGN) {
        std::signal(stop, SIG_IGN);
      }
    }
    const auto site = std::make_shared<Site>(program.launcher, is_model ? path.filename() : "");
    try {
      const std::string address =
          site->open(program.serve([site](const Request& request) { return (*site)(request); }));
      std::cout << "Vicinal is at " << address << "\nPress Ctrl-C to end it.\n" << std::flush;
      if (!no_browser) {
        open_in_browser(address, site->scratch);
      }
    } catch (...) {
      site->close();
      throw;
    }
    while (stopping_signal == 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    site->close();
    std::_Exit(0); // the server's threads still run
  }
};

} // namespace

void add_app(CLI::App& app, const Program& program) {
  add_command<AppCommand>(app, "app", "Do the whole job on one page in your browser",
                          "  vicinal app\n"
                          "  vicinal app parts.vicinal",
                          {program});
}

} // namespace vicinal::cli
