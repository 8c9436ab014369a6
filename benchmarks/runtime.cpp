// A query's time through the C API, over its time in C++, for each task at two sizes.
#include "numeric/random.hpp"
#include "vicinal/c_api.h"
#include "vicinal/vicinal.hpp"

#include <chrono>
#include <iostream>
#include <sstream>

namespace {

using namespace vicinal;

double microseconds(const auto& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

void compare(const char* method, Index count, Index features) {
  const Mat samples = Random(0).matrix(count + 1, features);
  Labels labels;
  for (Index i = 0; i < count; ++i) {
    labels.emplace_back(method == std::string("inspect") ? "good" : samples(i, 0) > 0 ? "1" : "2");
  }
  const Model model = fit({{samples.data(), count, features}, labels}, method).model;
  std::ostringstream bytes;
  model.save(bytes);
  vicinal_model* loaded = nullptr;
  vicinal_load_bytes(bytes.str().data(), bytes.str().size(), &loaded);

  const MatrixView query{samples.row(count).data(), 1, features};
  const Context one_thread{1};
  double in_cpp = INFINITY;
  double in_c = INFINITY;
  for (int repeat = 0; repeat < 2000; ++repeat) {
    in_cpp = std::min(in_cpp, microseconds([&] {
                        model.is_regressor() ? void(model.estimate(query, 0.9, {}, one_thread))
                                             : void(model.answer(query, {}, one_thread));
                      }));
    in_c =
        std::min(in_c, microseconds([&] {
                   vicinal_answers* answers = nullptr;
                   vicinal_answer answer;
                   vicinal_answer_rows(loaded, samples.row(count).data(), 1, features, 0, &answers);
                   vicinal_get_answer(answers, 0, &answer);
                   vicinal_free_answers(answers);
                 }));
  }
  vicinal_free_model(loaded);
  std::cout << "| " << method << " | " << count << " x " << features << " | " << in_cpp << " | "
            << in_c / in_cpp << " |\n";
}

} // namespace

int main() try {
  vicinal_set_threads(1);
  std::cout << "| Method | Samples | C++, microseconds | C over C++ |\n";
  for (const char* method : {"lclrd", "regress", "inspect"}) {
    compare(method, 50, 20);
    compare(method, 500, 200);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
