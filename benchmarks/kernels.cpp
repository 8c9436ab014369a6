// The hot loops' share of this machine's float32 matrix-product rate, at the size of YaleB.
#include "base/parallel.hpp"
#include "numeric/blas.hpp"
#include "solvers/coding/admm.hpp"
#include "solvers/coding/repair.hpp"
#include "solvers/coding/shortlist.hpp"

#include <chrono>
#include <fmt/format.h>

namespace {

/// In GFLOP/s, by the median of 5 runs.
double rate(double multiplications, const std::function<void()>& work) {
  std::array<double, 5> seconds{};
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    work();
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  return 2 * multiplications / seconds[2] / 1e9;
}

} // namespace

int main() try {
  using namespace vicinal;
  constexpr int sweeps = 20;
  const Context context;
  const RunScope scope(context);
  Mat atoms = Random(1).matrix(1140, 1024);
  Mat samples = Random(2).matrix(1024, 1024);
  normalise_rows(atoms);
  normalise_rows(samples);
  const Mat square = Random(3).matrix(2560, 2560);
  const Mat ones = Mat::Ones(1024, 1140);
  const RobustCoder robust(atoms, 4, {sweeps, 0});
  const LassoCoder lasso = LassoCoder::of_atoms(atoms, 0.01F, {sweeps, 0});
  const NeighbourSearch search(atoms);
  const Neighbours shortlists = search.nearest(samples, 40);

  const double best = rate(2560.0 * 2560 * 2560, [&] { times(square, square); });
  const double alone = rate(2560.0 * 2560 * 2560, [&] {
    const Context one_thread{.threads = 1};
    const RunScope narrow(one_thread);
    times(square, square);
  });
  fmt::print("All threads multiply matrices {:.2f} times as fast as one.\n", best / alone);
  const auto show = [&](const char* name, double multiplications,
                        const std::function<void()>& work) {
    const double found = rate(multiplications, work);
    fmt::print("| {} | {:.0f} | {:.0f} % |\n", name, found, 100 * found / best);
  };
  fmt::print("\n| Loop | GFLOP/s | share |\n|---|---|---|\n| matrix product | {:.0f} | 100 % |\n",
             best);
  show("all-atoms coder", sweeps * 1024.0 * 1140 * (2 * 1024 + 1140),
       [&] { std::ignore = robust.local_codes(samples, ones); });
  show("lasso", sweeps * 1024.0 * 1140 * 1140, [&] { std::ignore = lasso.code(ones); });
  show("neighbour search", 1024.0 * 1140 * 1024,
       [&] { std::ignore = search.nearest(samples, 40); });
  show("shortlist coder", 1024.0 * 40 * 40 * 1024,
       [&] { shortlist_codes(samples, atoms, shortlists, {0.03F, 1}); });
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
