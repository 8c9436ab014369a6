#include "io/formats/array.hpp"

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "io/formats/files.hpp"
#include "numeric/matrix.hpp"
#include "vicinal/limits.hpp"
#include "vicinal/option.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace vicinal {
namespace {

template <class T> void decode_as(const char* bytes, bool big_endian, std::span<double> out) {
  for (double& value : out) {
    std::array<char, sizeof(T)> raw{};
    std::copy_n(bytes, sizeof(T), raw.begin());
    if (big_endian) {
      std::ranges::reverse(raw);
    }
    value = static_cast<double>(std::bit_cast<T>(raw));
    bytes += sizeof(T);
  }
}

using Decoder = void (*)(const char*, bool, std::span<double>);

template <class Float, class Signed> Decoder decoder_for(char kind) {
  if constexpr (!std::is_void_v<Float>) {
    if (kind == 'f') {
      return decode_as<Float>;
    }
  }
  return kind == 'i'   ? decode_as<Signed>
         : kind == 'u' ? decode_as<std::make_unsigned_t<Signed>>
                       : nullptr;
}

Decoder find_decoder(const NumberType& type) {
  switch (type.width) {
  case 1: return decoder_for<void, std::int8_t>(type.kind);
  case 2: return decoder_for<Eigen::half, std::int16_t>(type.kind);
  case 4: return decoder_for<float, std::int32_t>(type.kind);
  case 8: return decoder_for<double, std::int64_t>(type.kind);
  default: return nullptr;
  }
}

} // namespace

Index checked_size(const std::vector<Index>& shape, const std::string& what) {
  double size = 1;
  for (const Index length : shape) {
    size *= length < 0 || length > limits::values ? HUGE_VAL : static_cast<double>(length);
  }
  if (!(size <= static_cast<double>(limits::values))) {
    fail(what, " has the shape (", listed(shape), "), past the limit of ", limits::values,
         " values");
  }
  return static_cast<Index>(size);
}

std::string number_label(double value) {
  if (std::isnan(value)) {
    return "";
  }
  if (std::isinf(value)) {
    fail("a label is ", value, "; give every sample a label");
  }
  const bool whole = value == std::floor(value) && std::abs(value) < 1e18;
  return whole ? std::to_string(static_cast<long long>(value)) : to_string(Value(value));
}

bool NumberType::supported() const { return find_decoder(*this) != nullptr; }

void NumberType::decode(const char* bytes, std::span<double> out) const {
  if (const Decoder decoder = find_decoder(*this)) {
    decoder(bytes, big_endian, out);
  }
}

std::string NumberType::label(const char* bytes) const {
  if (width == 8 && kind != 'f') {
    std::uint64_t whole = 0;
    std::memcpy(&whole, bytes, sizeof whole);
    whole = big_endian ? __builtin_bswap64(whole) : whole;
    return kind == 'i' ? std::to_string(static_cast<std::int64_t>(whole)) : std::to_string(whole);
  }
  double value = 0;
  decode(bytes, {&value, 1});
  return number_label(value);
}

void Array::attach(NumberType type, const std::function<std::string(Index, Index)>& bytes) {
  bits = type.kind == 'f' ? 0 : 8 * static_cast<int>(type.width);
  read = [=](Index first, std::span<double> out) {
    type.decode(bytes(first * type.width, std::ssize(out) * type.width).data(), out);
  };
  label = [=](Index place) { return type.label(bytes(place * type.width, type.width).data()); };
}

void Array::attach(NumberType type, const void* data, std::shared_ptr<const void> owner) {
  attach(type, [data, owner = std::move(owner)](Index offset, Index size) {
    return std::string(static_cast<const char*>(data) + offset, size);
  });
}

void Array::attach_sparse(std::vector<Index> starts, std::vector<Index> rows,
                          std::vector<double> entries) {
  if (shape.size() != 2 || std::ssize(starts) != shape.back() + 1 ||
      !std::ranges::is_sorted(starts) || starts.front() < 0 ||
      starts.back() > std::min(std::ssize(rows), std::ssize(entries))) {
    cut_short();
  }
  const auto held = std::make_shared<std::tuple<Indices, Indices, std::vector<double>>>(
      std::move(starts), std::move(rows), std::move(entries));
  read = [held, height = std::max<Index>(shape.front(), 1)](Index first, std::span<double> out) {
    const auto& [starts, rows, entries] = *held;
    std::ranges::fill(out, 0);
    for (Index column = first / height;
         column * height < first + std::ssize(out) && column + 1 < std::ssize(starts); ++column) {
      for (Index k = starts[column]; k < starts[column + 1]; ++k) {
        if (const Index place = column * height + rows[k] - first;
            place >= 0 && place < std::ssize(out)) {
          out[place] = entries[k];
        }
      }
    }
  };
  label = [read = read](Index place) {
    double value = 0;
    read(place, {&value, 1});
    return number_label(value);
  };
}

Index Array::size() const { return checked_size(shape, name); }

Index Array::rank() const {
  return std::ranges::count_if(shape, [](Index length) { return length > 1; });
}

std::vector<double> Array::values() const {
  require_memory(8 * static_cast<double>(size()), name, "save fewer samples");
  std::vector<double> all(size());
  read(0, all);
  return all;
}

std::string Array::description() const {
  std::string sizes;
  for (const Index length : shape) {
    sizes += concat(sizes.empty() ? "" : " x ", length);
  }
  return concat(name, " (", sizes, read ? "" : text.empty() ? ", " + unread : ", text", ")");
}

} // namespace vicinal
