#include "base/atomic_write.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "methods/methods.hpp"
#include "model/json.hpp"
#include "model/model_impl.hpp"
#include "model/tensor_file.hpp"
#include "model/upgrade.hpp"
#include "vicinal/limits.hpp"

#include <fstream>
#include <set>

namespace vicinal {
namespace {

[[noreturn]] void malformed(std::string_view part = "description") {
  fail("the model's ", part, " is malformed; train it again");
}

bool is_plausible(Index size) { return size >= 1 && size <= limits::features; }
bool is_plausible(const ImageShape& size) {
  return is_plausible(size.height) && is_plausible(size.width) && is_plausible(size.channels) &&
         is_plausible(size.size());
}

bool is_plausible(const Schema& schema, Index features) {
  const auto& encoder = schema.encoder;
  return is_plausible(features) && (!schema.image || is_plausible(*schema.image)) &&
         (!encoder || (is_plausible(encoder->input) && is_plausible(encoder->features) &&
                       (encoder->patches == 0 ||
                        (is_plausible(encoder->patches) &&
                         encoder->features % (encoder->patches * encoder->patches) == 0)))) &&
         schema.describes(features);
}

/// An option that came after the file takes its default, which must do as earlier releases did.
Settings with_defaults(const Json& stored, const Method& method, Index features) {
  Settings settings = settings_from_json(stored);
  std::erase_if(settings, [](const auto& entry) { return entry.second == Value(); });
  if (settings.size() < method.info.options.size()) {
    settings.merge(method.resolve_defaults({{}, settings}, {1000, features, 10, 100}));
  }
  return settings;
}

ViewModel restore_view(const View& view, const Json& stored, const Method& method,
                       const Json& options, Index classes, const State& state) {
  const DataStats stats{.features = view.features, .classes = classes};
  ViewModel model{
      view, FittedEstimator(method, with_defaults(options, method, view.features), stats, state)};
  model.tuned = settings_from_json(stored.at("tuned"));
  model.weight = stored.at("weight");
  model.usual_familiarity = stored.at("usual_familiarity");
  model.usual_residual = stored.at("usual_misfit");
  for (const float value : {model.weight, model.usual_familiarity, model.usual_residual}) {
    if (!(value > 0 && value < 1e15F)) {
      malformed();
    }
  }
  return model;
}

Model::Impl restore(const Json& description, State state) {
  for (const auto& [name, values] : state.arrays()) {
    if (!values->allFinite()) {
      malformed("array '" + name + "'");
    }
  }
  Model::Impl model;
  description.at("classes").get_to(model.classes);
  description.at("schema").get_to(model.schema);
  description.at("report").get_to(model.report);
  model.asked.given = settings_from_json(description.at("asked").at("options"));
  description.at("asked").at("class_weights").get_to(model.asked.class_weights);
  description.at("asked").at("samples").get_to(model.tuned_on);
  const Index classes = std::ssize(model.classes);
  const Index features = description.at("n_features");

  const Method& method = find_method(description.at("method"));
  if (!is_plausible(model.schema, features) || (classes < 2 && method.info.needs_labels) ||
      std::ssize(std::set(model.classes.begin(), model.classes.end())) != classes) {
    malformed();
  }

  const CommonOptions common =
      common_options(with_defaults(description.at("options"), method, features));
  model.support = {InputKind::parse(*common.shape, features, model.schema), state.within("kept/"),
                   description.at("names")};
  ImageShape& working = model.support.input.working;
  const auto& image = model.support.input.image;
  const auto sides = description.value("working_size", std::array{image.height, image.width});
  working = {std::clamp<Index>(sides[0], 0, image.height),
             std::clamp<Index>(sides[1], 0, image.width), image.channels};
  model.calibration = Calibration::extract(state, classes);
  model.index = SampleIndex::extract(state, classes);
  if (method.is_recogniser && (model.calibration.value_range.size() == 0 ||
                               model.calibration.inverse_temperature.size() == 0)) {
    malformed("calibration");
  }
  if (const FitReport& report = model.report;
      report.inferred != 0 && method.is_recogniser &&
      (report.inferred < 0 || model.tuned_on <= 0 ||
       model.support.examples(classes).samples.rows() - model.index.lines.rows() !=
           report.inferred)) {
    malformed();
  }
  const bool inspects = method.info.name == "inspect";
  if (inspects &&
      (classes != 2 || model.calibration.familiarities.size() == 0 ||
       model.support.state.get("samples", State::some, model.support.input.working_features())
               .rows() < 3)) {
    malformed();
  }
  if (classes > 0 && !inspects && !model.support.state.arrays().empty()) {
    std::ignore = model.support.examples(classes);
  }

  Pipeline& pipeline = model.pipeline;
  pipeline.kind = model.support.kind();
  pipeline.skipped = chosen<Step>(common.skip);
  description.at("gate").at("coefficients").get_to(pipeline.gate.coefficients);
  description.at("gate").at("log_penalties").get_to(pipeline.gate.log_penalties);
  pipeline.gate.is_lenient = description.at("gate").value("lenient", false);
  pipeline.gate.coefficients.merge(default_gate(model.support.input).coefficients);
  for (const View& view :
       inspects ? std::vector<View>{{"values", features}} : pipeline.kind->views()) {
    if (const Json& views = description.at("views"); !view.describe || views.contains(view.name)) {
      const Json& stored = views.at(view.name);
      pipeline.models.push_back(restore_view(view, stored, method,
                                             (view.describe ? stored : description).at("options"),
                                             classes, state.within(prefix_of(view))));
    }
  }
  return model;
}

Json views_to_json(const Pipeline& pipeline) {
  Json views;
  for (const ViewModel& model : pipeline.models) {
    Json& own = views[model.view.name] = {{"weight", model.weight},
                                          {"tuned", settings_to_json(model.tuned)},
                                          {"usual_familiarity", model.usual_familiarity},
                                          {"usual_misfit", model.usual_residual}};
    if (model.view.describe) {
      own["options"] = settings_to_json(model.estimator.settings);
    }
  }
  return views;
}

} // namespace

Gate default_gate(const InputKind& input) {
  static const auto fitted = Json::parse(
#include "gates.json.inc"
  );
  if (input.type == InputKind::Type::flat) {
    return {};
  }
  return {fitted.at(input.picture() ? "picture" : "signal").get<std::map<std::string, float>>()};
}

void Model::save(std::ostream& stream) const {
  const Gate& gate = impl_->pipeline.gate;
  const Json description{
      {"method", method()},
      {"options", settings_to_json(settings())},
      {"classes", classes()},
      {"n_features", n_features()},
      {"schema", schema()},
      {"report", report()},
      {"names", impl_->support.names},
      {"working_size", {impl_->support.input.working.height, impl_->support.input.working.width}},
      {"views", views_to_json(impl_->pipeline)},
      {"gate",
       {{"coefficients", gate.coefficients},
        {"log_penalties", gate.log_penalties},
        {"lenient", gate.is_lenient}}},
      {"asked",
       {{"options", settings_to_json(impl_->asked.given)},
        {"class_weights", impl_->asked.class_weights},
        {"samples", impl_->tuned_on}}}};
  try {
    write_tensor_file(stream, {{{"vicinal_format", std::to_string(current_format)},
                                {"written_by", version()},
                                {"model", description.dump()}},
                               impl_->arrays});
  } catch (const Json::type_error&) {
    fail("a label or column name is not UTF-8 text; rename it");
  }
}

void Model::save(const std::filesystem::path& path) const {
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
    return finished(restore(description, state));
  } catch (const OptionError& error) {
    fail("the model is from a newer Vicinal (", metadata["written_by"],
         "), so upgrade to open it: ", error.what());
  } catch (const Json::exception&) {
    malformed();
  }
}

Model Model::load(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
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
