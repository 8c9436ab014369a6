#include "base/openblas.hpp"

#include "base/platform/platform.hpp"

#include <cstdlib>
#include <mutex>
#include <string_view>

// The OpenBLAS that Python wheels carry has prefixed symbols.
#ifdef VICINAL_SCIPY_OPENBLAS
#define BLAS(name) scipy_##name
#else
#define BLAS(name) name
#endif

extern "C" {
vicinal::Routines<float>::Gemm BLAS(sgemm_);
vicinal::Routines<float>::Gemv BLAS(sgemv_);
vicinal::Routines<float>::Trsm BLAS(strsm_);
vicinal::Routines<float>::Potrf BLAS(spotrf_);
vicinal::Routines<float>::Potrf BLAS(spotri_);
vicinal::Routines<float>::Syevd BLAS(ssyevd_);
vicinal::Routines<double>::Gemm BLAS(dgemm_);
vicinal::Routines<double>::Gemv BLAS(dgemv_);
vicinal::Routines<double>::Trsm BLAS(dtrsm_);
vicinal::Routines<double>::Potrf BLAS(dpotrf_);
vicinal::Routines<double>::Potrf BLAS(dpotri_);
vicinal::Routines<double>::Syevd BLAS(dsyevd_);
int BLAS(openblas_get_parallel)();
int BLAS(openblas_get_num_threads)();
void BLAS(openblas_set_num_threads)(int);
char* BLAS(openblas_get_corename)();
}

namespace vicinal {
namespace {

enum Build { serial_build = 0, openmp_build = 2 };

std::mutex blas_threads_mutex;
int blas_holders = 0;
int blas_threads_before = 1;

/// OpenMP's build of OpenBLAS takes its threads from OpenMP, which counts them for each caller.
int exchange_openmp_threads(int count) {
  static const auto get = reinterpret_cast<int (*)()>(find_symbol(nullptr, "omp_get_max_threads"));
  static const auto set =
      reinterpret_cast<void (*)(int)>(find_symbol(nullptr, "omp_set_num_threads"));
  const int before = get();
  set(count);
  return before;
}

} // namespace

bool has_fallback_kernels() {
  return std::string_view(BLAS(openblas_get_corename)()) == "Prescott";
}

void choose_blas_kernels() {
#ifdef __x86_64__
  constexpr const char* variable = "OPENBLAS_CORETYPE";
  const auto quit = reinterpret_cast<void (*)()>(find_symbol(nullptr, "gotoblas_dynamic_quit"));
  const auto init = reinterpret_cast<void (*)()>(find_symbol(nullptr, "gotoblas_dynamic_init"));
  if (!has_fallback_kernels() || std::getenv(variable) != nullptr || init == nullptr ||
      !__builtin_cpu_supports("avx2")) {
    return;
  }
  const DefaultVariable kernels(variable,
                                __builtin_cpu_supports("avx512vl") ? "SkylakeX" : "Haswell");
  quit();
  init();
#endif
}

template <> Routines<float> routines() {
  return {BLAS(sgemm_), BLAS(sgemv_), BLAS(strsm_), BLAS(spotrf_), BLAS(spotri_), BLAS(ssyevd_)};
}

template <> Routines<double> routines() {
  return {BLAS(dgemm_), BLAS(dgemv_), BLAS(dtrsm_), BLAS(dpotrf_), BLAS(dpotri_), BLAS(dsyevd_)};
}

SerialBlas::SerialBlas() {
  if (BLAS(openblas_get_parallel)() == openmp_build) {
    openmp_threads_before_ = exchange_openmp_threads(1);
  } else if (const std::scoped_lock lock(blas_threads_mutex); blas_holders++ == 0) {
    blas_threads_before = BLAS(openblas_get_num_threads)();
    BLAS(openblas_set_num_threads)(1);
  }
}

SerialBlas::~SerialBlas() {
  if (BLAS(openblas_get_parallel)() == openmp_build) {
    exchange_openmp_threads(openmp_threads_before_);
  } else if (const std::scoped_lock lock(blas_threads_mutex); --blas_holders == 0) {
    BLAS(openblas_set_num_threads)(blas_threads_before);
  }
}

std::unique_lock<std::mutex> blas_turn() {
  static std::mutex turn;
  static const bool needed = BLAS(openblas_get_parallel)() == serial_build;
  return needed ? std::unique_lock(turn) : std::unique_lock<std::mutex>();
}

} // namespace vicinal
