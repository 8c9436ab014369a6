#include "base/atomic_write.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/reach.hpp"
#include "model/front_end.hpp"
#include "model/tensor_file.hpp"
#include "model/upgrade.hpp"
#include "vicinal/limits.hpp"

#include <fstream>
#include <numeric>
#include <set>

namespace vicinal {
namespace {

bool is_plausible(Index size) { return size >= 1 && size <= limits::picture_values; }
bool is_plausible(const ImageShape& size) {
  return is_plausible(size.height) && is_plausible(size.width) && is_plausible(size.channels) &&
         is_plausible(size.size());
}

bool is_plausible(const EncoderInfo& encoder) {
  const auto [input, tile] = std::pair(encoder.input, encoder.tile);
  const ImageShape grid{encoder.patch_lines, encoder.patches};
  return is_plausible(input) && is_plausible(tile) && is_plausible(encoder.features) &&
         (grid.width == 0 ? input == tile
                          : is_plausible(grid) && encoder.features % grid.size() == 0 &&
                                input.height % tile.height == 0 && input.width % tile.width == 0 &&
                                grid.height % (input.height / tile.height) == 0 &&
                                grid.width % (input.width / tile.width) == 0);
}

bool is_plausible(const Region& region, const ImageShape& image) {
  const auto fits = [&](Index run) { return run >= 0 && run <= image.size(); };
  return std::min(region.left, region.top) >= 0 && region.left < region.right &&
         region.top < region.bottom && region.right <= region.picture.width &&
         region.bottom <= region.picture.height &&
         region.picture.width <= limits::pixels / region.picture.height &&
         (region.mask.empty() ||
          (std::ranges::all_of(region.mask, fits) &&
           std::reduce(region.mask.begin(), region.mask.end()) == image.height * image.width));
}

bool is_plausible(const Schema& schema, Index features) {
  const auto is_count = [](Index points) { return points >= 0 && points <= limits::features; };
  return is_plausible(features) && is_count(schema.window) && is_count(schema.hop) &&
         schema.rate >= 0 &&
         (schema.frame == 0 ||
          (schema.frame >= 8 && schema.frame <= features * 2 && schema.channels > 0)) &&
         (!schema.image || is_plausible(*schema.image)) &&
         (!schema.region || is_plausible(*schema.region, schema.image.value_or(ImageShape{}))) &&
         (!schema.encoder || is_plausible(*schema.encoder)) && schema.describes(features);
}

/// The name of an array that is not finite, if there is one.
std::optional<std::string> unsound_array(const State& state) {
  for (const auto& [name, values] : state.arrays()) {
    if (!is_finite(*values)) {
      return name;
    }
  }
  return {};
}

Ledger read_ledger(const State& state, Index classes, Index columns) {
  if (!state.has("ledger")) {
    return {};
  }
  const Mat& lines = state.get("ledger", State::some, Ledger::width);
  constexpr float largest_half = 0x1p24F;
  if (lines.leftCols(3).minCoeff() < 0 || lines.cwiseAbs().maxCoeff() > largest_half ||
      lines.col(2).maxCoeff() >= static_cast<float>(classes)) {
    malformed("list of samples");
  }
  return {lines, state.has("given_rows") ? with_nan(state.get("given_rows", lines.rows(), columns))
                                         : Mat()};
}

std::unique_ptr<Task> task_from(const Json& description, const State& state) {
  if (const auto name = unsound_array(state)) {
    malformed("array '" + *name + "'");
  }
  auto task = make_task(description.at("method"));
  description.at("classes").get_to(task->classes);
  description.at("schema").get_to(task->schema);
  description.at("report").get_to(task->report);
  Index features = description.at("n_features");
  if (!is_plausible(task->schema, features) ||
      std::set(task->classes.begin(), task->classes.end()).size() != task->classes.size()) {
    malformed();
  }
  if (!task->schema.columns.empty()) {
    task->coding.emplace(state.within("coding/"), task->schema);
    features = std::ssize(task->coding->sources);
  }
  task->settings = stored_options(*task, description.at("options"), features);
  KindRequest request{*common_options(task->settings).shape, features, task->schema};
  const std::array<Index, 2> sides = description.at("working_size");
  request.working = ImageShape{sides[0], sides[1]};
  task->kind = make_kind(request);
  task->ledger = read_ledger(state, std::ssize(task->classes), std::ssize(task->schema.columns));
  task->support = {state.within("kept/"), description.at("names")};
  if (!task->classes.empty() && !task->support.state.arrays().empty()) {
    std::ignore = task->kept();
  }
  task->read(description, state.without({"ledger", "given_rows"}));
  restore_released_answers(*task);
  return task;
}

std::pair<Json, State> written(const Task& task) {
  Json description{{"method", task.method->name},
                   {"options", settings_to_json(task.settings)},
                   {"classes", task.classes},
                   {"n_features", task.given_features()},
                   {"schema", task.schema},
                   {"report", task.report},
                   {"names", task.support.names},
                   {"working_size", {task.kind->working.height, task.kind->working.width}}};
  State arrays;
  if (task.ledger.size() > 0) {
    arrays.put("ledger", task.ledger.lines);
  }
  if (task.ledger.rows.size() > 0) {
    arrays.put("given_rows", without_nan(task.ledger.rows));
  }
  if (task.coding) {
    arrays.add(task.coding->state, "coding/");
  }
  arrays.add(task.support.state, "kept/");
  task.write(description, arrays);
  return {description, arrays};
}

} // namespace

Model Model::Impl::around(std::unique_ptr<Task> task, std::shared_ptr<Lazy<std::any>> encoder) {
  State arrays = written(*task).second;
  if (const auto name = unsound_array(arrays)) {
    fail("these samples make '", *name,
         "' no number, so no model is made of them; look for one "
         "that is blank, or whose values are far larger than the rest");
  }
  task->report.notes.clear();
  for (const Note& note : task->notes) {
    task->report.notes.push_back(note.message.text());
  }
  return Model(std::make_shared<Impl>(
      Impl{std::move(task), std::move(arrays),
           encoder ? std::move(encoder) : std::make_shared<Lazy<std::any>>()}));
}

void Model::save(std::ostream& stream) const {
  const auto [description, arrays] = written(*impl_->task);
  try {
    const Context context;
    const RunScope scope(context);
    task_from(description, arrays);
  } catch (const std::exception& error) {
    fail("this model would not load again, so it is not saved: ", message_of(error));
  }
  try {
    write_tensor_file(stream, {{{"vicinal_format", std::to_string(current_format)},
                                {"written_by", version()},
                                {"model", description.dump()}},
                               arrays});
  } catch (const Json::type_error&) {
    fail("a label or column name is not UTF-8 text; rename it");
  }
}

void Model::save(const std::filesystem::path& path) const {
  require_own(path, ".vicinal", [&] { return looks_like_model(path); });
  write_atomically(path, [&](std::ostream& stream) { save(stream); });
}

Model Model::load(std::istream& stream) {
  const Context context;
  const RunScope scope(context);
  auto [metadata, state] = read_tensor_file(stream);
  const int format =
      metadata["vicinal_format"].size() == 1 ? metadata["vicinal_format"][0] - '0' : 0;
  if (format < 1 || format > current_format) {
    fail("the model is in format ", metadata["vicinal_format"], ", from Vicinal ",
         metadata["written_by"], "; this is Vicinal ", version(), ", so upgrade to open it");
  }
  try {
    Json description = Json::parse(metadata["model"]);
    upgrade(description, state, format);
    return Impl::around(task_from(description, state));
  } catch (const OptionError& error) {
    fail("the model is from a newer Vicinal (", metadata["written_by"],
         "), so upgrade to open it: ", error.what());
  } catch (const Json::exception&) {
    malformed();
  }
}

Model Model::load(const std::filesystem::path& path) {
  std::ifstream stream(within_reach(path), std::ios::binary);
  if (!stream) {
    fail<FileError>("cannot open ", path.string(), ": ", std::generic_category().message(errno));
  }
  try {
    return load(stream);
  } catch (const Error& error) {
    fail(path.string(), ": ", message_of(error));
  }
}

} // namespace vicinal
