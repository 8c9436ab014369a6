#include "command.hpp"
#include "system/pictures.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): a handler compiles a pattern, but a fixed one
int main(int argc, char** argv) {
  vicinal::own_libvips();
  return vicinal::cli::run_command({argv, argv + argc});
}
