#include "base/fail.hpp"
#include "io/encoder/weights.hpp"
#include "model/front_end.hpp"
#include "shared.hpp"
#include "tasks/regress/regressor.hpp"

#include <chrono>
#include <sstream>

using namespace vicinal;
using namespace vicinal::python;

namespace {

/// What a signal's handler raised, until the call that it stops has ended.
thread_local std::optional<nb::python_error> interrupt;

void make_interruptible(Context* context) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds interval(100); // sooner than a user notices
  new (context) Context{.should_stop = [interval, polled = Clock::now()]() mutable {
    if (!interrupt && Clock::now() - polled > interval) {
      const nb::gil_scoped_acquire gil;
      polled = Clock::now();
      if (PyErr_CheckSignals() != 0) {
        interrupt.emplace();
      }
    }
    return interrupt.has_value();
  }};
}

auto warnings_of(std::initializer_list<std::optional<Message>> messages) {
  std::vector<Note> notes;
  for (const auto& message : messages) {
    if (message) {
      notes.push_back({Note::Type::warning, *message});
    }
  }
  return notes;
}

Model fit_samples(const TrainingSet& data, const std::string& method, const Settings& given,
                  const Settings& suggested, const std::map<std::string, double>& class_weights,
                  const Context& context) {
  return fit_with(data, method, {given, suggested, class_weights}, context);
}

Answers answer_rows(const Model& model, MatrixView samples, std::optional<double> reject,
                    bool rates, bool remarks, const Context& context) {
  Question question{.reject = reject, .rates = rates};
  if (remarks) {
    question.name_of = [](Index row) { return concat("row ", row + 1); };
  }
  return answers(model, samples, question, context);
}

/// A row each for the values, lows, highs, deviations, and whether they are outside. An unknown
/// sample has NaNs in all but the last.
auto estimate_rows(const Model& model, MatrixView samples, double coverage,
                   std::optional<double> reject, const Context& context) {
  const Answers found = answer_rows(model, samples, reject, true, true, context);
  const std::vector<Estimate> all = estimates_in(model, found, coverage);
  Mat rows(5, std::ssize(all));
  for (Index i = 0; const Estimate& one : all) {
    rows.col(i) << one.value, one.low, one.high, one.deviation, one.outside ? 1 : 0;
    rows.col(i++).head(one.unknown ? 4 : 0).setConstant(NAN);
  }
  return std::pair(exported(rows), found);
}

auto faults_in(const Model& model, MatrixView samples, const Sizes& sizes, const Context& context) {
  return model.faults(samples, shapes_of(sizes), context);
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

/// A message may quote a name that is not UTF-8. The exception's `options` are those that it hints
/// at.
void raise(nb::handle kind, const Error& error) {
  const nb::object raised = kind(nb::bytes(error.what()).attr("decode")("utf-8", "replace"));
  nb::list options;
  std::ignore = message_of(error).text([&](const Hint& hint) {
    options.append(hint.option);
    return "";
  });
  raised.attr("options") = options;
  PyErr_SetObject(kind.ptr(), raised.ptr());
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  if (auto raised = std::exchange(interrupt, std::nullopt)) {
    raised->restore();
    return;
  }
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
  nb::class_<Target>(module, "Target")
      .def_ro("name", &Target::name)
      .def_ro("error", &Target::error);
  nb::class_<Sample>(module, "Sample")
      .def_ro("name", &Sample::name)
      .def_ro("label", &Sample::label);
  nb::class_<Match>(module, "Match")
      .def_ro("name", &Match::name)
      .def_ro("label", &Match::label)
      .def_ro("similarity", &Match::similarity);
  nb::class_<Column>(module, "Column")
      .def_ro("categories", &Column::categories)
      .def_ro("offset", &Column::offset);
  nb::class_<Schema>(module, "Schema")
      .def(nb::init<>())
      .def_rw("feature_names", &Schema::feature_names)
      .def_rw("label_type", &Schema::label_type)
      .def_ro("axis", &Schema::axis)
      .def_ro("frame", &Schema::frame)
      .def_ro("window", &Schema::window)
      .def_prop_ro("whole_picture",
                   [](const Schema& schema) {
                     return schema.region ? std::optional(std::pair(schema.region->picture.height,
                                                                    schema.region->picture.width))
                                          : std::nullopt;
                   })
      .def_ro("columns", &Schema::columns)
      .def_ro("source_columns", &Schema::source_columns)
      .def_rw("target", &Schema::target)
      .def_rw("targets", &Schema::targets)
      .def_prop_ro("is_plain",
                   [](const Schema& schema) {
                     return std::ranges::all_of(schema.columns, [](const Column& column) {
                       return column.categories.empty() && column.offset == 0;
                     });
                   })
      .def_ro("channels", &Schema::channels)
      .def_ro("range", &Schema::range)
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
      .def("__init__", make_interruptible)
      .def_rw("threads", &Context::threads)
      .def_rw("progress", &Context::progress)
      .def_rw("notice", &Context::notice);
  nb::class_<TrainingSet>(module, "TrainingSet")
      .def(nb::init<MatrixView>(), nb::arg().noconvert(), nb::keep_alive<1, 2>())
      .def_rw("labels", &TrainingSet::labels)
      .def_rw("schema", &TrainingSet::schema)
      .def_rw("groups", &TrainingSet::groups)
      .def_rw("names", &TrainingSet::names)
      .def_rw("ids", &TrainingSet::ids)
      .def_rw("unlabelled", &TrainingSet::unlabelled);
}

void bind_results(nb::module_& module) {
  nb::class_<Answers>(module, "Answers")
      .def_prop_ro("winners", &Answers::winners)
      .def_ro("unknown", &Answers::unknown)
      .def_ro("unknown_label", &Answers::unknown_label)
      .def_prop_ro("confidence", [](const Answers& all) { return exported(all.confidence); })
      .def_prop_ro("familiarity", [](const Answers& all) { return exported(all.familiarity); })
      .def_prop_ro("notes", [](const Answers& all) {
        return texts_of(warnings_of({all.mismatch, all.remark}));
      });
  nb::class_<Mixtures>(module, "Mixtures")
      .def_ro("shares", &Mixtures::shares)
      .def_ro("unexplained", &Mixtures::unexplained);
  nb::class_<Fault>(module, "Fault")
      .def_prop_ro(
          "box",
          [](const Fault& one) { return std::tuple(one.left, one.top, one.right, one.bottom); })
      .def_prop_ro("range", [](const Fault& one) { return std::pair(one.from, one.to); })
      .def_ro("area", &Fault::area)
      .def_ro("peak", &Fault::peak)
      .def_prop_ro("mask", [](const Fault& one) {
        const std::string bytes(one.mask.begin(), one.mask.end());
        return nb::bytes(bytes.data(), bytes.size());
      });
  nb::class_<Inspection>(module, "Inspection")
      .def_ro("errors", &Inspection::errors)
      .def_prop_ro("height", [](const Inspection& found) { return found.grid.height; });
}

} // namespace

NB_MODULE(_core, module) { // NOLINT(performance-unnecessary-value-param)
  using Path = const std::filesystem::path&;
  nb::set_leak_warnings(false); // models may well outlive the module
  nb::register_exception_translator(translate_error);
  bind_descriptions(module);
  bind_reading(module);
  bind_results(module);
#ifdef VICINAL_HAS_COMMAND
  bind_command(module);
#endif
  nb::class_<Model>(module, "Model", nb::is_weak_referenceable())
      .def_static("load", nb::overload_cast<Path>(&Model::load), unlocked)
      .def("save", nb::overload_cast<Path>(&Model::save, nb::const_), unlocked)
      .def("answers", answer_rows, unlocked)
      .def("estimate", estimate_rows, unlocked)
      .def("feature_importances", &Model::feature_importances, unlocked)
      .def_prop_ro("targets", &Model::targets)
      .def_prop_ro("samples", &Model::samples)
      .def_prop_ro("coefficients",
                   [](const Model& model) { return exported(pls_coefficients(task_of(model))); })
      .def_prop_ro("names_classes",
                   [](const Model& model) { return task_of(model).info.names_classes; })
      .def("scores", &Model::scores, unlocked)
      .def("probabilities", &Model::probabilities, unlocked)
      .def("transform", &Model::transform, unlocked)
      .def("ignored", &Model::ignored, unlocked)
      .def("inspect", &Model::inspect, unlocked)
      .def("faults", faults_in, unlocked)
      .def("repair", &Model::repair, unlocked)
      .def("fill_missing", &Model::fill_missing, unlocked)
      .def("matches", &Model::matches, unlocked)
      .def("unmix", &Model::unmix, unlocked)
      .def("calibrate", &Model::calibrate, unlocked)
      .def("with_false_alarms", &Model::with_false_alarms, unlocked)
      .def("enroll", &Model::enroll, unlocked)
      .def("without", &Model::without, unlocked)
      .def("rejection_threshold", &Model::rejection_threshold)
      .def("rate_warnings",
           [](const Model& model, double rate) {
             return texts_of(warnings_of({rate_warning(task_of(model), rate)}));
           })
      .def("array", learned_array, nb::rv_policy::reference_internal)
      .def_prop_ro("notes", [](const Model& model) { return texts_of(task_of(model).notes); })
      .def_prop_ro("alarm_threshold", &Model::alarm_threshold)
      .def_prop_ro("picture_size",
                   [](const Model& model) {
                     const auto size = task_of(model).kind->picture();
                     return size ? std::optional(std::pair(size->height, size->width))
                                 : std::nullopt;
                   })
      .def_prop_ro("method", &Model::method)
      .def_prop_ro("settings", &Model::settings)
      .def_prop_ro("report", &Model::report)
      .def_prop_ro("classes", &Model::classes)
      .def_prop_ro("n_features", &Model::n_features)
      .def_prop_ro("schema", &Model::schema)
      .def("__getstate__", pickled)
      .def("__setstate__", unpickle);
  module.def("fit", fit_samples, unlocked);
  module.def("find_suspects", find_suspects, unlocked);
  module.def("suggest", suggest, unlocked);
  module.def("read_for_fit", read_for_fit);
  module.def("methods", methods);
  module.def("version", version);
}
