// labels MODEL...: prints each model's labels for blends of its own samples, to compare platforms.
// Each is opened under a name that is not ASCII.
#include <iostream>
#include <vicinal/vicinal.hpp>

int main(int argc, char** argv) try {
  for (const char* path : std::span(argv, argc).subspan(1)) {
    const auto copy = std::filesystem::temp_directory_path() / u8"Größe-試料.vicinal";
    std::filesystem::remove(copy);
    std::filesystem::copy_file(path, copy);
    const vicinal::Model model = vicinal::Model::load(copy);
    std::filesystem::remove(copy);
    const vicinal::MatrixView kept = model.arrays().at("kept/samples");
    vicinal::Matrix queries{kept.rows, kept.cols, {}};
    for (vicinal::Index i = 0; i < kept.rows; ++i) {
      for (vicinal::Index j = 0; j < kept.cols; ++j) {
        queries.values.push_back(0.7F * kept.row(i)[j] +
                                 0.3F * kept.row((7 * i + 3) % kept.rows)[j]);
      }
    }
    for (const std::string& label : model.predict(queries)) {
      std::cout << path << ' ' << label << '\n';
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
