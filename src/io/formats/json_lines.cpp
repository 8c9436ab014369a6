// A table with an object on each line, as Hugging Face's metadata.jsonl is.
#include "base/fail.hpp"
#include "io/formats/formats.hpp"
#include "pipeline/json.hpp"

namespace vicinal {
namespace {

std::optional<Json> next_object(LineReader& lines) {
  while (const auto line = lines.next()) {
    if (Json object = Json::parse(*line, nullptr, false); object.is_object()) {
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

bool is_json_lines(std::string_view start) { return start.starts_with("{\""); }

TableSource open_json_lines(const fs::path& path) {
  LineReader first(path);
  Labels keys;
  for (const Json object = next_object(first).value_or(Json::object());
       const auto& item : object.items()) {
    keys.push_back(item.key());
  }
  const auto next = [keys, lines = LineReader(path),
                     has_begun = false]() mutable -> std::optional<Record> {
    if (!std::exchange(has_begun, true)) {
      return Record{keys, 1};
    }
    const auto object = next_object(lines);
    Record row{{}, lines.number()};
    for (const std::string& key : object ? keys : Labels()) {
      const auto cell = object->find(key);
      row.cells.push_back(cell == object->end() || cell->is_null() ? ""
                          : cell->is_string()                      ? cell->get<std::string>()
                          : cell->is_primitive()                   ? cell->dump()
                                                                   : cell->type_name());
    }
    return object ? std::optional(row) : std::nullopt;
  };
  return {
      .next = next, .description = "a table with a JSON object on each line", .has_header = true};
}

} // namespace vicinal
