// What the variables of a MAT file hold.
#include "base/fail.hpp"
#include "io/formats/decoders.hpp"
#include "io/formats/formats.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace vicinal {
namespace {

/// Makes one array of a cell whose items are single labels, or many arrays of one shape.
std::optional<Array> merged_cell(const Array& cell, const Arrays& items) {
  constexpr std::size_t enough_for_a_stack = 10; // fewer are more likely views of the same samples
  if (std::ssize(items) != cell.size() || items.size() < 2) {
    return std::nullopt;
  }
  Array merged{cell.name, {std::ssize(items)}, true};
  if (std::ranges::all_of(items, [](const Array& item) { return item.text.size() == 1; })) {
    std::ranges::transform(items, std::back_inserter(merged.text),
                           [](const Array& item) { return item.text[0]; });
    return merged;
  }
  const Index each = items[0].size();
  if ((each > 1 && items.size() < enough_for_a_stack) ||
      !std::ranges::all_of(
          items, [&](const Array& item) { return item.read && item.shape == items[0].shape; })) {
    return std::nullopt;
  }
  merged.shape = items[0].rank() <= 1 ? std::vector{each} : items[0].shape;
  merged.shape.push_back(std::ssize(items));
  merged.read = [items, each](Index first, std::span<double> out) {
    while (!out.empty()) {
      const Index count = std::min(each - first % each, std::ssize(out));
      items[first / each].read(first % each, out.first(count));
      first += count;
      out = out.subspan(count);
    }
  };
  merged.label = [items, each](Index place) { return items[place / each].label(place % each); };
  return merged;
}

/// MATLAB saves a table, a string or a categorical array as a few numbers that point into a private
/// part of the file.
bool is_object_handle(const Array& array) {
  return array.read && array.rank() <= 1 && array.size() >= 5 && array.label(0) == "3707764736";
}

/// Lists the arrays in a value, under the names that MATLAB would use for them.
Arrays flatten(const MatValue& value, const std::string& name) {
  Array array = value.array;
  array.name = name;
  array.column_major = true;
  if (is_object_handle(array)) {
    return {{.name = name, .shape = {1}, .unread = matlab_object}};
  }
  const std::size_t fields = value.fields.size();
  // Most of the fields of PLS_Toolbox's DataSet are its own bookkeeping, or empty.
  static const std::set<std::string> of_datasets{"data", "label", "axisscale", "class"};
  const bool is_dataset = std::ranges::all_of(of_datasets, [&](const std::string& field) {
    return std::ranges::count(value.fields, field) > 0;
  });
  Arrays items;
  for (std::size_t i = 0; i < value.children.size(); ++i) {
    if (is_dataset && !of_datasets.contains(value.fields[i % fields])) {
      continue;
    }
    const std::string path =
        fields == 0 ? concat(name, "{", i + 1, "}")
                    : concat(array.size() > 1 ? concat(name, "(", i / fields + 1, ")") : name, ".",
                             value.fields[i % fields]);
    std::ranges::move(flatten(value.children[i], path), std::back_inserter(items));
  }
  std::erase_if(items, [&](const Array& item) { return is_dataset && item.size() == 0; });
  const auto merged = fields == 0 ? merged_cell(array, items) : std::nullopt;
  return merged ? Arrays{*merged} : value.children.empty() ? Arrays{array} : items;
}

/// In version 5 each variable says how long it is. A decoder may take a cut one for the file's end.
void require_whole_variables(const fs::path& path) {
  const ByteSource source(path);
  const std::string header = source.read(128);
  const bool is_little_endian = header.ends_with(std::string_view("\0\1IM", 4));
  if (!is_little_endian && !header.ends_with(std::string_view("\1\0MI", 4))) {
    return;
  }
  for (Index end = 128; !source.read(1).empty();) {
    std::string size = source.read_at(end + 4, 4);
    if (!is_little_endian) {
      std::ranges::reverse(size);
    }
    std::uint32_t bytes = 0;
    std::memcpy(&bytes, size.data(), sizeof bytes);
    end += 8 + Index{bytes};
    std::ignore = source.read_at(end - 1, 1);
  }
}

} // namespace

bool is_mat(std::string_view start, const fs::path& path) {
  const bool has_header =
      start.size() >= 128 && (start.substr(124, 4) == std::string_view("\0\1IM", 4) ||
                              start.substr(124, 4) == std::string_view("\1\0MI", 4));
  // Version 4 has no signature.
  return has_header || start.starts_with("MATLAB ") ||
         (lower_case(path.extension().string()) == ".mat" &&
          start.find('\0') != std::string_view::npos);
}

Arrays read_mat(const fs::path& path) {
  require_whole_variables(path);
  Arrays arrays;
  for (const MatValue& variable : decode_mat(path)) {
    std::ranges::move(flatten(variable, variable.array.name), std::back_inserter(arrays));
  }
  if (arrays.empty()) {
    cut_short();
  }
  for (Array& array : arrays) {
    array.from_matlab = true;
  }
  return arrays;
}

} // namespace vicinal
