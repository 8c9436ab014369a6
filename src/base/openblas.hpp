#pragma once

#include <cstddef>
#include <mutex>

// All that we use of OpenBLAS. Only this part is compiled differently for a wheel.
namespace vicinal {

/// Fortran routines: column-major, so a row-major matrix arrives transposed. Trailing arguments
/// are the lengths of the character arguments.
template <class T> struct Routines {
  using Gemm = void(const char&, const char&, const int&, const int&, const int&, const T&,
                    const T*, const int&, const T*, const int&, const T&, T*, const int&);
  using Gemv = void(const char&, const int&, const int&, const T&, const T*, const int&, const T*,
                    const int&, const T&, T*, const int&);
  using Trsm = void(const char&, const char&, const char&, const char&, const int&, const int&,
                    const T&, const T*, const int&, T*, const int&);
  using Potrf = void(const char&, const int&, T*, const int&, int&);
  using Syevd = void(const char&, const char&, const int&, T*, const int&, T*, T*, const int&, int*,
                     const int&, int&, std::size_t, std::size_t);

  Gemm* gemm;
  Gemv* gemv;
  Trsm* trsm;
  Potrf* potrf;
  Potrf* potri;
  Syevd* syevd;
};

template <class T> Routines<T> routines();
template <> Routines<float> routines();
template <> Routines<double> routines();

/// While a thread holds one, its BLAS runs on one thread: `parallel_for` supplies the rest.
class SerialBlas {
public:
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas();

private:
  int openmp_threads_before_ = 1;
};

/// An OpenBLAS that is older than the processor falls back on its kernels for the Prescott. They
/// are several times slower, and their ssymv sometimes gives NaN.
bool has_fallback_kernels();
/// Picks better ones for the whole process, so only a program's `main` may call it.
void choose_blas_kernels();

/// To be held during a call. It locks only for OpenBLAS's serial build, which has no locks of its
/// own.
std::unique_lock<std::mutex> blas_turn();

} // namespace vicinal
