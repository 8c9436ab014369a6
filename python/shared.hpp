#pragma once

#include "base/message.hpp"
#include "io/formats/picture.hpp"
#include "vicinal/error.hpp"
#include "vicinal/model.hpp"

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

/// Samples are borrowed from NumPy.
template <> struct nb::detail::type_caster<vicinal::MatrixView> {
  NB_TYPE_CASTER(vicinal::MatrixView, const_name("numpy.typing.NDArray[numpy.float32]"))

  bool from_python(handle from, uint8_t flags, cleanup_list* cleanup) noexcept {
    if (!array.from_python(from, flags, cleanup)) {
      return false;
    }
    value = {array.value.data(), array.value.shape_ptr()[0], array.value.shape_ptr()[1]};
    return true;
  }

  make_caster<ndarray<const float, ndim<2>, c_contig, device::cpu>> array;
};

/// Results are handed to it without a copy.
template <> struct nb::detail::type_caster<vicinal::Matrix> {
  NB_TYPE_CASTER(vicinal::Matrix, const_name("numpy.typing.NDArray[numpy.float32]"))

  static handle from_cpp(Value matrix, rv_policy /*policy*/, cleanup_list* cleanup) {
    auto* owned = new Value(std::move(matrix));
    const capsule owner(owned, [](void* held) noexcept { delete static_cast<Value*>(held); });
    const ndarray<numpy, float> array(
        owned->values.data(),
        {static_cast<std::size_t>(owned->rows), static_cast<std::size_t>(owned->cols)}, owner);
    return make_caster<decltype(array)>::from_cpp(array, rv_policy::reference, cleanup);
  }
};

namespace vicinal::python {

/// For a call that takes a `Context`, which gets the GIL back now and then to look for Ctrl-C.
inline constexpr nb::call_guard<nb::gil_scoped_release> unlocked;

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

/// Pictures' heights and widths.
using Sizes = std::vector<std::pair<Index, Index>>;
inline std::vector<ImageShape> shapes_of(const Sizes& sizes) {
  std::vector<ImageShape> shapes;
  for (const auto& [height, width] : sizes) {
    shapes.push_back({height, width});
  }
  return shapes;
}

/// A picture from a pair: an array of H × W × C, and its orientation. The caller must hold the GIL.
Picture picture_of(const nb::handle& page);

void bind_reading(nb::module_& module);
void bind_command(nb::module_& module);

} // namespace vicinal::python
