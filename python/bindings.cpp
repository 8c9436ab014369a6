
#include "io/encoder/weights.hpp"
#include "model/front_end.hpp"
#include "shared.hpp"

#include <sstream>

using namespace vicinal;
using namespace vicinal::python;

namespace {

template <auto Call>
auto query(const Model& model, const Samples& samples, const Context& context) {
  return to_numpy(
      released(context, [&](const Context& c) { return (model.*Call)(view(samples), c); }));
}

Model fit_samples(const Samples& samples, const Labels& labels, const Schema& schema,
                  const Labels& groups, const Labels& names,
                  const std::optional<std::string>& unlabelled, const std::string& method,
                  const Settings& given, const Settings& suggested,
                  const std::map<std::string, double>& class_weights, const Context& context) {
  return released(context, [&](const Context& c) {
    return fit_with({view(samples), labels, schema, groups, names, unlabelled}, method,
                    {given, suggested, class_weights}, c)
        .model;
  });
}

template <auto Call>
auto answer(const Model& model, const Samples& samples, const Context& context) {
  return released(context, [&](const Context& c) { return Call(model, view(samples), c); });
}

auto familiarity(const Model& model, const Samples& samples, const Context& context) {
  return to_numpy(answer<familiarities>(model, samples, context));
}

auto winners(const Model& model, const Samples& samples, bool assess_all, const Context& context) {
  const Answers found = released(
      context, [&](const Context& c) { return answers(model, view(samples), assess_all, c); });
  return std::tuple(found.winners, found.familiarity, found.confidence);
}

auto mismatch(const Model& model, const Samples& samples, const std::vector<float>& familiarity,
              std::optional<double> reject) {
  return texts_of(mismatch_notes(model, view(samples), familiarity, reject));
}

auto ignored(const Model& model, const Samples& samples, const Context& context) {
  return released(context, [&](const Context& c) { return model.ignored(view(samples), c); });
}

Model calibrate(const Model& model, const Samples& samples, const Labels& labels,
                const Context& context) {
  return released(context,
                  [&](const Context& c) { return model.calibrate({view(samples), labels}, c); });
}

auto inspect(const Model& model, const Samples& samples, const Context& context) {
  Inspection found =
      released(context, [&](const Context& c) { return model.inspect(view(samples), c); });
  return std::pair(to_numpy(std::move(found.errors)), found.grid.height);
}

Model enroll(const Model& model, const Samples& samples, const Labels& labels, const Labels& groups,
             const Labels& names, const Context& context) {
  return released(context, [&](const Context& c) {
    return model.enroll({view(samples), labels, {}, groups, names}, c);
  });
}

auto matches(const Model& model, const Samples& samples, Index count, const Context& context) {
  return released(context,
                  [&](const Context& c) { return model.matches(view(samples), count, c); });
}

auto unmix(const Model& model, const Samples& samples, const Context& context) {
  Mixtures found =
      released(context, [&](const Context& c) { return model.unmix(view(samples), c); });
  return std::pair(to_numpy(std::move(found.shares)), found.unexplained);
}

auto mixtures_among(const Model& model, const Samples& samples, const Context& context) {
  const auto name_of = [](Index row) { return concat("row ", row + 1); };
  return texts_of(released(
      context, [&](const Context& c) { return mixture_notes(model, view(samples), name_of, c); }));
}

Model without(const Model& model, const Labels& unwanted, const Context& context) {
  return released(context, [&](const Context& c) { return model.without(unwanted, c); });
}

std::vector<Suspect> suspects(const Samples& samples, const Labels& labels, const Schema& schema,
                              const Labels& groups, const Settings& settings,
                              const Context& context) {
  return released(context, [&](const Context& c) {
    return find_suspects({view(samples), labels, schema, groups}, settings, c);
  });
}

Indices suggestions(const Samples& samples, const Labels& labels, const Schema& schema,
                    const std::string& unlabelled, Index count, const Settings& settings,
                    const Context& context) {
  return released(context, [&](const Context& c) {
    return suggest({view(samples), labels, schema, {}, {}, unlabelled}, count, settings, c);
  });
}

auto learned_array(const Model& model, const std::string& name) {
  const MatrixView values = model.arrays().at(name);
  return nb::ndarray<nb::numpy, const float>(
      values.data, {static_cast<std::size_t>(values.rows), static_cast<std::size_t>(values.cols)});
}

nb::bytes pickled(const Model& model) {
  std::ostringstream stream;
  model.save(stream);
  const std::string bytes = std::move(stream).str();
  return nb::bytes(bytes.data(), bytes.size());
}

void unpickle(Model& model, const nb::bytes& bytes) {
  std::istringstream stream(std::string(bytes.c_str(), bytes.size()));
  new (&model) Model(Model::load(stream));
}

/// A message may quote a name that is not UTF-8.
void raise(PyObject* kind, const Error& error) {
  PyErr_SetObject(kind, nb::bytes(error.what()).attr("decode")("utf-8", "replace").ptr());
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const FileError& error) {
    raise(PyExc_OSError, error);
  } catch (const Error& error) {
    raise(PyExc_ValueError, error);
  }
}

void bind_descriptions(nb::module_& module) {
  nb::class_<AnyOption>(module, "Option")
      .def_prop_ro("key", &AnyOption::key)
      .def_prop_ro("help", &AnyOption::help)
      .def_prop_ro("default", &AnyOption::value)
      .def_prop_ro("rule", &AnyOption::rule);
  nb::class_<MethodInfo>(module, "Method")
      .def_ro("name", &MethodInfo::name)
      .def_ro("options", &MethodInfo::options);
  nb::class_<SolverReport>(module, "Solver")
      .def_ro("name", &SolverReport::name)
      .def_ro("converged", &SolverReport::converged)
      .def_ro("iterations", &SolverReport::iterations);
  nb::class_<FitReport>(module, "Report")
      .def_ro("tuned", &FitReport::tuned)
      .def_ro("validation_accuracy", &FitReport::validation_accuracy)
      .def_ro("solvers", &FitReport::solvers)
      .def_ro("given", &FitReport::given)
      .def_ro("inferred", &FitReport::inferred)
      .def_ro("transduction", &FitReport::transduction)
      .def_ro("views", &FitReport::views);
  nb::class_<Suspect>(module, "Suspect")
      .def_ro("row", &Suspect::row)
      .def_ro("looks_like", &Suspect::looks_like)
      .def_ro("doubt", &Suspect::doubt)
      .def_ro("damage", &Suspect::damage);
  nb::class_<Match>(module, "Match")
      .def_ro("name", &Match::name)
      .def_ro("label", &Match::label)
      .def_ro("similarity", &Match::similarity);
  nb::class_<Units>(module, "Units").def_ro("values", &Units::values).def_ro("axis", &Units::axis);
  nb::class_<Schema>(module, "Schema")
      .def(nb::init<>())
      .def_rw("feature_names", &Schema::feature_names)
      .def_rw("label_type", &Schema::label_type)
      .def_rw("axis", &Schema::axis)
      .def_rw("units", &Schema::units)
      .def_prop_ro("has_builtin_encoder",
                   [](const Schema& schema) {
                     return schema.encoder && schema.encoder->sha256 == dinov2_sha256;
                   })
      .def_prop_ro("image", [](const Schema& schema) {
        return schema.image ? std::optional(Indices{schema.image->height, schema.image->width,
                                                    schema.image->channels})
                            : std::nullopt;
      });
  nb::class_<Context>(module, "Context")
      .def(nb::init<>())
      .def_rw("threads", &Context::threads)
      .def_rw("progress", &Context::progress)
      .def_rw("notice", &Context::notice);
}

} // namespace

NB_MODULE(_core, module) { // NOLINT(performance-unnecessary-value-param)
  using Path = const std::filesystem::path&;
  nb::set_leak_warnings(false); // models may well outlive the module
  nb::register_exception_translator(translate_error);
  bind_descriptions(module);
  bind_reading(module);
  bind_experiments(module);
  nb::class_<Model>(module, "Model")
      .def_static("load", nb::overload_cast<Path>(&Model::load),
                  nb::call_guard<nb::gil_scoped_release>())
      .def("save", nb::overload_cast<Path>(&Model::save, nb::const_),
           nb::call_guard<nb::gil_scoped_release>())
      .def("scores", query<&Model::scores>)
      .def_prop_ro("notes", [](const Model& model) { return texts_of(notes_of(model)); })
      .def("probabilities", query<&Model::probabilities>)
      .def("transform", query<&Model::transform>)
      .def("winners", winners)
      .def("mismatch", mismatch)
      .def("ignored", ignored)
      .def("calibrate", calibrate)
      .def("inspect", inspect)
      .def("familiarity", familiarity)
      .def("rejection_threshold", &Model::rejection_threshold)
      .def("doubts_about",
           [](const Model& model, double rate) { return texts_of(doubts_about(model, rate)); })
      .def("repair", query<&Model::repair>)
      .def("fill_missing", query<&Model::fill_missing>)
      .def("matches", matches)
      .def("unmix", unmix)
      .def("mixtures_among", mixtures_among)
      .def("enroll", enroll)
      .def("without", without)
      .def("array", learned_array, nb::rv_policy::reference_internal)
      .def_prop_ro("alarm_threshold", alarm_threshold)
      .def_prop_ro("method", &Model::method)
      .def_prop_ro("settings", &Model::settings)
      .def_prop_ro("report", &Model::report)
      .def_prop_ro("classes", &Model::classes)
      .def_prop_ro("n_features", &Model::n_features)
      .def_prop_ro("schema", &Model::schema)
      .def("__getstate__", pickled)
      .def("__setstate__", unpickle);
  module.def("fit", fit_samples);
  module.def("find_suspects", suspects);
  module.def("suggest", suggestions);
  module.def("read_for_fit", read_for_fit);
  module.def("methods", methods);
  module.def("version", version);
}
