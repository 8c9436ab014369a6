#include "pipeline/batches.hpp"

#include "base/parallel.hpp"

#include <atomic>
#include <mutex>

namespace vicinal {

void for_batches(const MatRef& samples, const Indices& rows,
                 const std::function<void(Index, const Mat&)>& step, Index classes) {
  constexpr Index most_values = Index{1} << 22; // 16 MB of floats
  constexpr Index most_rows = 256; // enough for fast products, and few enough to share among cores
  constexpr Index scores_per_class =
      6; // each member has its own, and they should stay in the cache
  const Index batch = std::clamp<Index>(
      most_values / std::max(samples.cols(), scores_per_class * classes), 1, most_rows);
  std::atomic<Index> done = 0;
  parallel_chunks(std::ssize(rows), batch, [&](Index first, Index size) {
    step(first, take_rows(samples, {rows.begin() + first, rows.begin() + first + size}));
    report_progress("predicting", done += size, std::ssize(rows));
  });
}

Matrix map_batches(const MatRef& samples, const Indices& rows,
                   const std::function<Mat(const Mat&)>& step, Index classes) {
  Matrix results;
  std::once_flag sized;
  const auto keep = [&](Index first, const Mat& batch) {
    const Mat part = step(batch);
    std::call_once(sized, [&] {
      results = {std::ssize(rows), part.cols(), std::vector<float>(rows.size() * part.cols())};
    });
    mapped(results).middleRows(first, part.rows()) = part;
  };
  for_batches(samples, rows, keep, classes);
  return results;
}

} // namespace vicinal
