#pragma once

#include "base/message.hpp"
#include "io/formats/picture.hpp"
#include "vicinal/error.hpp"
#include "vicinal/model.hpp"

#include <chrono>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;

namespace vicinal::python {

using Samples = nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

inline MatrixView view(const Samples& samples) {
  return {samples.data(), static_cast<Index>(samples.shape(0)),
          static_cast<Index>(samples.shape(1))};
}

/// Hands the values to NumPy without a copy.
inline auto to_numpy(Matrix matrix) {
  auto* owned = new Matrix(std::move(matrix));
  const nb::capsule owner(owned, [](void* held) noexcept { delete static_cast<Matrix*>(held); });
  return nb::ndarray<nb::numpy, float>(
      owned->values.data(),
      {static_cast<std::size_t>(owned->rows), static_cast<std::size_t>(owned->cols)}, owner);
}

/// Runs work(context) without the GIL, taking it back now and then to look for Ctrl-C.
auto released(Context context, const auto& work) {
  using Clock = std::chrono::steady_clock;
  std::optional<nb::python_error> interrupt;
  context.should_stop = [&interrupt, polled = Clock::now()]() mutable {
    if (!interrupt && Clock::now() - polled > std::chrono::milliseconds(100)) {
      const nb::gil_scoped_acquire gil;
      polled = Clock::now();
      if (PyErr_CheckSignals() != 0) {
        interrupt.emplace();
      }
    }
    return interrupt.has_value();
  };
  try {
    const nb::gil_scoped_release no_gil;
    return work(context);
  } catch (const Cancelled&) {
    throw std::move(interrupt).value();
  }
}

/// Whether each is to be warned of, and its text.
inline std::vector<std::pair<bool, nb::bytes>> texts_of(const std::vector<Note>& typed,
                                                        bool decisions_too = false) {
  std::vector<std::pair<bool, nb::bytes>> notes;
  for (const auto& [type, message] : typed) {
    notes.emplace_back(type == Note::Type::warning ||
                           (decisions_too && type == Note::Type::decision),
                       nb::bytes(message.text().c_str()));
  }
  return notes;
}

/// Of a pair of an array, H × W × C, and its orientation. It needs the GIL.
Picture picture_of(const nb::handle& page);

void bind_reading(nb::module_& module);
void bind_experiments(nb::module_& module);

} // namespace vicinal::python
