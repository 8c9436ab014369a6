#include "commands.hpp"

#include <fmt/format.h>

namespace vicinal::cli {
namespace {

struct Methods {
  std::string name;

  void add_to(CLI::App& command) { command.add_option("NAME", name, "Show this method's options"); }

  void run() const {
    if (name.empty()) {
      for (const MethodInfo& method : methods()) {
        std::cout << fmt::format("{:<13}{}\n", method.name, method.summary);
      }
      return;
    }
    const MethodInfo& method = method_info(name);
    std::cout << fmt::format("{}: {}\n\nOptions for --set, at their defaults:\n", method.name,
                             method.summary);
    for (const AnyOption& option : method.options) {
      std::cout << fmt::format("  {:<24}{}\n  {:<24}({})\n",
                               option.key() + "=" + to_string(option.value()), option.help(), "",
                               option.rule());
    }
  }
};

} // namespace

void add_methods(CLI::App& app) {
  add_command<Methods>(app, "methods", "List the methods, or one method's options",
                       "  vicinal methods\n"
                       "  vicinal methods lclrd");
}

} // namespace vicinal::cli
