// A table with an object on each line, as Hugging Face's metadata.jsonl is.
#include "base/fail.hpp"
#include "io/formats/formats.hpp"
#include "pipeline/json.hpp"

namespace vicinal {
namespace {

std::optional<nlohmann::ordered_json> next_object(LineReader& lines) {
  while (const auto line = lines.next_view()) {
    if (auto object = nlohmann::ordered_json::parse(*line, nullptr, false); object.is_object()) {
      return object;
    }
    if (!trimmed(*line).empty()) {
      fail("line ", lines.number(),
           " is no JSON object; save a table as CSV, or with an object on each line");
    }
  }
  return {};
}

} // namespace

bool is_json_lines(std::string_view start) {
  const std::size_t first = start.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  return first != std::string_view::npos && start[first] == '{' &&
         trimmed(start.substr(first + 1)).starts_with('"');
}

Grid json_lines_grid(const fs::path& path) {
  Grid grid{.description = "a table with a JSON object on each line", .is_tidy = true};
  std::map<std::string, Index> columns; // an object may leave out what it lacks
  for (LineReader lines(path); const auto object = next_object(lines); ++grid.rows) {
    for (const auto& item : object->items()) {
      if (columns.emplace(item.key(), columns.size()).second) {
        grid.names.push_back(item.key());
      }
    }
  }
  grid.width = std::ssize(columns);
  grid.open = [=]() -> Records {
    return [=, lines = LineReader(path), texts = Labels(), row = Record()]() mutable {
      const auto object = next_object(lines);
      texts.assign(columns.size(), "");
      for (const auto all = object.value_or(nullptr); const auto& [key, cell] : all.items()) {
        texts[columns.at(key)] = cell.is_null()        ? ""
                                 : cell.is_string()    ? trimmed(cell.get<std::string>())
                                 : cell.is_primitive() ? cell.dump()
                                                       : cell.type_name();
      }
      row = Record::of(texts, lines.number());
      return object ? &row : nullptr;
    };
  };
  return grid;
}

} // namespace vicinal
