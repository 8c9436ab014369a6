#include "io/plan/plan_file.hpp"

#include "base/fail.hpp"
#include "base/image_shape.hpp"

#include <nlohmann/json.hpp>

namespace vicinal {
namespace {

using Document = nlohmann::ordered_json;

Labels words_of(Role /*any*/) {
  return {"feature", "category", "target", "id",    "group",
          "place",   "sample",   "axis",   "split", "skip"};
}
Labels words_of(By /*any*/) { return {"user", "file", "guess"}; }
Labels words_of(ColumnType /*any*/) { return {"empty", "number", "code", "text", "date"}; }
Labels words_of(Pairing /*any*/) { return {"position", "id", "name", "prefix", "folder"}; }
Labels words_of(Plan::Format /*any*/) { return {"table", "arrays", "files", "series", "libsvm"}; }

/// Writes or reads the fields of one object, so that each is listed once.
class PlanFields {
public:
  PlanFields(Document& json, bool writes) : json_(json), writes_(writes) {}

  /// A field that is written even at its default.
  template <class T> void always(const char* key, T& value) {
    if (writes_ || json_.contains(key)) {
      transfer(json_[key], value);
    }
  }
  template <class T> void operator()(const char* key, T& value, const T& usual = {}) {
    if (!writes_ || value != usual) {
      always(key, value);
    }
  }
  template <class T> void operator()(const char* key, std::vector<T>& items) {
    if (!writes_ || !items.empty()) {
      always(key, items);
    }
  }
  template <class T> void operator()(const char* key, std::optional<T>& value) {
    if (writes_ ? value.has_value() : json_.contains(key)) {
      always(key, writes_ ? *value : value.emplace());
    }
  }

private:
  template <class T> void transfer(Document& json, std::vector<T>& items) {
    items.resize(writes_ ? items.size() : json.get_ref<Document::array_t&>().size());
    for (std::size_t k = 0; k < items.size(); ++k) {
      transfer(json[k], items[k]);
    }
  }
  template <class T> void transfer(Document& json, T& value) {
    if constexpr (std::is_enum_v<T>) {
      const Labels words = words_of(value);
      json = writes_ ? Document(words[static_cast<std::size_t>(value)]) : json;
      const auto word = std::ranges::find(words, json.get<std::string>());
      if (word == words.end()) {
        fail(json.dump(), " is not allowed here; choose from ", listed(words));
      }
      value = static_cast<T>(word - words.begin());
    } else if constexpr (std::is_same_v<T, char>) {
      json = writes_ ? Document(std::string(1, value)) : json;
      value = json.get<std::string>()[0];
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
      writes_ ? void(json = value) : void(json.get_to(value));
    } else {
      PlanFields inner(json, writes_);
      list_fields(inner, value);
    }
  }

  Document& json_;
  bool writes_;
};

void list_fields(PlanFields& field, Item& item) {
  field.always("name", item.name);
  field.always("role", item.role);
  field.always("by", item.by);
  field("reason", item.reason);
}

void list_fields(PlanFields& field, ColumnPlan& column) {
  list_fields(field, static_cast<Item&>(column));
  field.always("type", column.type);
  field("decimal", column.format.decimal, '.');
  field("grouped", column.format.grouped);
  field("unit", column.format.unit);
  field("offset", column.offset);
  field("words_are_gaps", column.words_are_gaps);
  field("gap_code", column.gap_code);
  field("place", column.place);
  field("position", column.position);
}

void list_fields(PlanFields& field, FilePlan& file) {
  list_fields(field, static_cast<Item&>(file));
  field("label", file.label);
  field("group", file.group);
  field("test", file.is_test);
}

void list_fields(PlanFields& field, VariablePlan& variable) {
  list_fields(field, static_cast<Item&>(variable));
  field("file", variable.file);
  field("layout", variable.layout);
  field("column", variable.column);
  field("test", variable.is_test);
  field("gap_code", variable.gap_code);
  field("position", variable.position);
}

void list_fields(PlanFields& field, SkippedLines& lines) {
  field.always("first", lines.first);
  field.always("last", lines.last);
  field("reason", lines.reason);
  field("text", lines.text);
}

void list_fields(PlanFields& field, TablePlan& table) {
  field("sheet", table.sheet);
  field("separator", table.separator);
  field("width", table.outline.width);
  field("header", table.outline.header);
  field("skipped_lines", table.outline.skipped);
  if (table.outline.width > 0) {
    field.always("layout", table.layout);
  }
  field("axis", table.axis);
  field("values", table.values);
  field("skipped_columns", table.skipped_columns);
  field("columns", table.columns);
  field("label", table.label);
  field("group", table.group);
}

void list_fields(PlanFields& field, JoinPlan& join) {
  field("file", join.file);
  field.always("pairing", join.pairing);
  field("makes_groups", join.makes_groups);
  list_fields(field, join.table);
}

void list_fields(PlanFields& field, Plan& plan) {
  field.always("format", plan.format);
  field("target", plan.target);
  field("targets", plan.targets);
  field("target_type", plan.target_type, ColumnType::text);
  list_fields(field, plan.table);
  field("other_sheets", plan.sheets);
  field("join", plan.join);
  field("variables", plan.variables);
  field("files", plan.files);
}

/// The first path's plan stands at the top, since there is seldom another.
void list_fields(PlanFields& field, PlanFile& file, ReadOptions& options) {
  std::string size =
      options.resize ? concat(options.resize->width, "x", options.resize->height) : "";
  field("resize", size);
  options.resize = size.empty() ? std::nullopt : parse_image_shape(size);
  field("colour", options.colour);
  field("region", options.region);
  field("mask", options.mask);
  field("window", options.window);
  field("hop", options.hop);
  field("units", options.units);
  field("range", options.range);
  field("variable", options.variable);
  field("decimal", options.decimal);
  field("groups", options.groups);
  field("label_pattern", options.label_pattern);
  field("skip_incomplete", options.skip_incomplete);
  field("group_pattern", file.group_pattern);
  field("full_scale", file.full_scale);
  file.plans.resize(std::max<std::size_t>(file.plans.size(), 1));
  list_fields(field, file.plans.front());
  std::vector<Plan> others(file.plans.begin() + 1, file.plans.end());
  field("other_paths", others);
  file.plans.resize(1);
  file.plans.insert(file.plans.end(), others.begin(), others.end());
}

constexpr const char* plan_signature = "vicinal_plan";

Document document_of(PlanFile file, ReadOptions options) {
  Document json{{plan_signature, 1}};
  PlanFields fields(json, true);
  list_fields(fields, file, options);
  return json;
}

} // namespace

std::string plan_json(const PlanFile& file, const ReadOptions& options) {
  return document_of(file, options).dump(2, ' ', false, Document::error_handler_t::replace) + "\n";
}

PlanFile read_plan(const fs::path& path, ReadOptions& options) {
  try {
    Document json = Document::parse(ByteSource(path).read(Index{1} << 30));
    if (!json.contains(plan_signature)) {
      fail("this is no plan; write one with `vicinal info DATA --plan FILE`");
    }
    Document given = document_of({}, options);
    given.erase("format");
    json.update(given);
    PlanFile file;
    PlanFields fields(json, false);
    list_fields(fields, file, options);
    return file;
  } catch (const Document::exception& error) {
    const std::string_view text = error.what();
    fail("the plan is not sound JSON of its kind:", text.substr(text.find(']') + 1));
  }
}

bool is_plan(std::string_view start) {
  return start.starts_with('{') && start.find(plan_signature) != std::string_view::npos;
}

} // namespace vicinal
