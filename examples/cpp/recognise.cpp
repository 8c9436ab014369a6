// recognise TRAINING_DATA QUERIES
#include <iostream>
#include <vicinal/vicinal.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: recognise TRAINING_DATA QUERIES\n";
    return 2;
  }
  vicinal::LclrdOptions options;
  options.power = 1; // tuning chooses the rest
  const auto [model, report] = vicinal::fit(vicinal::read_dataset(argv[1]), options);

  for (const std::string& label : model.predict(vicinal::read_for(model, argv[2]))) {
    std::cout << label << '\n';
  }
  return report.converged() ? 0 : 1;
} catch (const vicinal::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
