// watch MODEL: answers each path on standard input, on one thread.
#include <iostream>
#include <vicinal/vicinal.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: watch MODEL\n";
    return 2;
  }
  const vicinal::Model model = vicinal::Model::load(argv[1]);
  const vicinal::Context one_thread{1};
  std::cout << "label,confidence\n" << std::flush;
  for (std::string path; std::getline(std::cin, path);) {
    const vicinal::Matrix queries = vicinal::read_for(model, path, {}, one_thread);
    for (const vicinal::Answer& answer : model.answer(queries, {}, one_thread)) {
      std::cout << answer.label << ',' << answer.confidence << '\n' << std::flush;
    }
  }
} catch (const vicinal::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
