// Turns C's pointers and statuses into the C++ library's values and exceptions, and back.
#include "vicinal/c_api.h"

#include "base/fail.hpp"
#include "base/image_shape.hpp"
#include "base/number.hpp"
#include "base/parallel.hpp"
#include "base/unicode.hpp"
#include "io/ingest/read.hpp"
#include "io/ingest/readers.hpp"
#include "io/ingest/white.hpp"
#include "model/front_end.hpp"
#include "numeric/power_spectra.hpp"
#include "pipeline/json.hpp"
#include "tasks/inspect/inspector.hpp"
#include "tasks/regress/references.hpp"
#include "vicinal/lclrd.hpp"
#include "vicinal/limits.hpp"
#include "vicinal/regress.hpp"

#include <sstream>

struct vicinal_model { // NOLINT(readability-identifier-naming)
  vicinal::Model model;
  vicinal::Lazy<std::string> description = {};
};

struct vicinal_answers { // NOLINT(readability-identifier-naming)
  vicinal::Model model;
  vicinal::Answers found;
  std::vector<vicinal::Estimate> estimates = {};
  /// The faulty samples by their rows, until their faults have been sought.
  std::map<vicinal::Index, vicinal::Mat> unlocated = {};
  std::vector<vicinal::ImageShape> sizes = {};
  std::map<vicinal::Index, std::vector<vicinal_fault>> faults = {};
};

namespace vicinal {
namespace {

struct Caller {
  Context context{.notice = [this](std::string_view text) { warnings.append(text) += '\n'; }};
  std::string error;
  std::string warnings;
};

Caller& caller() {
  thread_local Caller own;
  return own;
}

vicinal_status failed(vicinal_status status, const char* reason) noexcept {
  try {
    caller().error = reason;
    return status;
  } catch (const std::bad_alloc&) {
    return VICINAL_OUT_OF_MEMORY;
  }
}

/// No exception may pass through C's frames.
vicinal_status with_status(const auto& work) noexcept {
  try {
    caller().error.clear();
    caller().warnings.clear();
    work();
    return VICINAL_OK;
  } catch (const OptionError& error) {
    return failed(VICINAL_BAD_ARGUMENT, error.what());
  } catch (const FileError& error) {
    return failed(VICINAL_FILE_ERROR, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return failed(VICINAL_FILE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return failed(VICINAL_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return failed(VICINAL_BAD_DATA, error.what());
  }
}

template <class T> T* given(T* pointer, const char* name) {
  if (pointer == nullptr) {
    fail<OptionError>(name, " is a null pointer");
  }
  return pointer;
}

/// On Windows, plain characters would not be taken for UTF-8.
std::filesystem::path path_of(const char* path) {
  const std::string_view bytes = given(path, "path");
  return std::u8string(bytes.begin(), bytes.end());
}

/// Hands the caller what `make` returns, or null.
template <class T> vicinal_status made(T** out, const auto& make) noexcept {
  return with_status([&] {
    *given(out, "the place for the result") = nullptr;
    *out = std::make_unique<T>(make()).release();
  });
}

Index below(std::size_t index, Index count, const char* name) {
  if (std::cmp_greater_equal(index, count)) {
    fail<OptionError>("there is no ", name, " ", index, ": they count from 0, and are ", count);
  }
  return static_cast<Index>(index);
}

void warn(const std::optional<Message>& message) {
  caller().warnings += message ? message->text() + '\n' : "";
}

vicinal_model with_warnings(const Model& model) {
  for (const auto& [type, message] : task_of(model).notes) {
    warn(type == Note::Type::warning ? std::optional(message) : std::nullopt);
  }
  return {model};
}

MatrixView rows_of(const float* values, std::size_t rows, std::size_t columns) {
  if (rows == 0 || columns == 0 || std::cmp_greater(rows, limits::samples) ||
      std::cmp_greater(columns, limits::pixels)) {
    fail(rows, " rows of ", columns, " numbers are none, or past the limits of ", limits::samples,
         " and ", limits::pixels);
  }
  return {given(values, "values"), static_cast<Index>(rows), static_cast<Index>(columns)};
}

TrainingSet training_set(const vicinal_samples& samples) {
  TrainingSet data{rows_of(samples.values, samples.rows, samples.columns)};
  if (samples.quantities != nullptr) {
    if (samples.labels != nullptr) {
      fail<OptionError>("the samples have both labels and quantities; set one to null");
    }
    const MatRef quantities = mapped(rows_of(samples.quantities, samples.rows, samples.targets));
    for (Index i = 0; i < quantities.rows(); ++i) {
      data.labels.push_back(label_of(quantities.row(i)));
    }
  }
  for (std::size_t i = 0; samples.labels != nullptr && i < samples.rows; ++i) {
    if (!is_utf8(data.labels.emplace_back(given(samples.labels[i], "a label")))) {
      fail("the label of row ", i + 1, " is not UTF-8 text");
    }
    data.labels.back() = comparable(data.labels.back());
  }
  return data;
}

Settings settings_in(const char* options) {
  Settings settings;
  std::istringstream pairs(options != nullptr ? options : "");
  for (std::string pair; std::getline(pairs >> std::ws, pair, ';');) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) {
      fail<OptionError>("'", pair, "' is not of the form KEY=VALUE");
    }
    settings[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return settings;
}

/// Takes an option that describes the rows out of the settings. It is 0 if it is not given.
double taken_from(Settings& settings, const std::string& key) {
  const auto given = settings.extract(key);
  const double value = given ? real_or_nan(to_string(given.mapped())) : 0;
  if (given && !(value > 0 && value < 1e9)) {
    fail<OptionError>(key, " must be a number above 0");
  }
  return value;
}

/// Whether all NaNs end their rows, and some in a longer run than a table's gaps would make.
bool is_padded(const MatRef& rows) {
  constexpr Index least_run = 16;
  Index longest = 0;
  for (Index i = 0; i < rows.rows(); ++i) {
    const Index gaps = rows.row(i).array().isNaN().count();
    if (!rows.row(i).tail(gaps).array().isNaN().all()) {
      return false;
    }
    longest = std::max(longest, gaps);
  }
  return longest >= least_run;
}

/// Reads rows of one channel after another as the command reads a file of series.
Dataset read_as_series(MatrixView rows, Index channels, double rate, const ReadOptions& options) {
  if (rows.cols % channels != 0) {
    fail(rows.cols, " numbers do not make ", channels, " channels of one length");
  }
  std::vector<TimeSeries> all(rows.rows);
  for (Index i = 0; i < rows.rows; ++i) {
    all[i] = {.place = concat("row ", i + 1), .rate = rate};
    for (Index length = rows.cols / channels, c = 0; c < channels; ++c) {
      const auto points = rows.row(i).subspan(c * length, length);
      all[i].channels.emplace_back(points.begin(), points.end());
      if (std::isnan(points.back()) != std::isnan(all[i].channels[0].back())) {
        fail("in row ", i + 1, " only some channels end in NaN; pad each channel, and not the row");
      }
    }
  }
  const RunScope scope(caller().context);
  return collect(options, [&](Collector& collector) { collect_series(collector, all); }).data;
}

/// Spectra on the whole axis, cut to the model's range; a table's codes for gaps as NaN; or
/// recordings as their power spectra, if they are padded or as wide as those. No rows,
/// unless they need that.
Matrix as_model_needs(const Model& model, MatrixView rows) {
  const Schema& schema = model.schema();
  if (schema.frame > 0 && mapped(rows).hasNaN()) {
    ReadOptions whole{.expected = expected_by(model)};
    whole.expected->schema.window = whole.expected->schema.hop = 0;
    return read_as_series(rows, schema.channels, schema.rate, whole).samples;
  }
  if (schema.frame > 0 && rows.cols == model.n_features()) {
    return exported(PowerSpectra(schema.frame, schema.channels).of_rows(mapped(rows)));
  }
  const bool has_codes =
      std::ranges::any_of(schema.columns, [](const Column& own) { return own.gap_code != 0; });
  return has_codes || rows.cols == std::ssize(schema.whole_axis)
             ? read_for(model, rows, {}, caller().context)
             : Matrix();
}

vicinal_answers answered(const Model& model, MatrixView samples, double reject) {
  constexpr double coverage = 0.9;
  if (model.classes().empty()) {
    fail("this model of ", model.method(), " gives no answers; train one on labels");
  }
  const bool rejects = reject != 0 && !model.is_inspector();
  const Question question{rejects ? std::optional(reject) : std::nullopt};
  vicinal_answers all{model, answers(model, samples, question, caller().context)};
  warn(all.found.mismatch);
  if (model.is_regressor()) {
    all.estimates = estimates_in(model, all.found, coverage);
  }
  for (Index i = 0; model.is_inspector() && i < samples.rows; ++i) {
    if (all.found.ranked(i, 0) == Inspector::faulty) {
      all.unlocated[i] = mapped(samples).row(i);
    }
  }
  return all;
}

std::string description_of(const Model& model) {
  Json json{{"method", model.method()},
            {"task", model.is_regressor()   ? "regress"
                     : model.is_inspector() ? "inspect"
                                            : "classify"},
            {"n_features", model.n_features()},
            {"classes", model.is_regressor() ? Labels() : model.classes()},
            {"targets", Json::array()},
            {"options", settings_to_json(model.settings())},
            {"schema", model.schema()}};
  for (const auto& [name, least, greatest, error] : model.targets()) {
    json["targets"].push_back(
        {{"name", name}, {"least", least}, {"greatest", greatest}, {"error", error}});
  }
  if (model.is_inspector()) {
    json["threshold"] = model.alarm_threshold();
  }
  return json.dump();
}

Frame frame_of(const vicinal_frame& frame) {
  constexpr std::size_t most = limits::pixels;
  const auto& [pixels, size, width, height, channels, padded, bgr] = frame;
  const std::size_t line = width * channels;
  const std::size_t stride = padded == 0 ? line : padded;
  if (std::min({width, height, channels}) == 0 ||
      std::max({width, height, channels, stride}) > most || size < (height - 1) * stride + line) {
    fail(size, " bytes do not hold a frame of ", width, "x", height, " pixels with ", channels,
         " channels and a stride of ", stride);
  }
  return {given(pixels, "pixels"),
          {static_cast<Index>(height), static_cast<Index>(width), static_cast<Index>(channels)},
          static_cast<Index>(stride),
          bgr != 0};
}

vicinal_fault for_c(const Fault& fault) {
  const auto count = [](Index value) { return static_cast<std::size_t>(value); };
  return {count(fault.left), count(fault.top), count(fault.right), count(fault.bottom),
          fault.from,        fault.to,         count(fault.area),  fault.peak};
}

} // namespace
} // namespace vicinal

using namespace vicinal;

const char* vicinal_version() { return VICINAL_VERSION; }
const char* vicinal_last_error() { return caller().error.c_str(); }
const char* vicinal_last_warnings() { return caller().warnings.c_str(); }

vicinal_status vicinal_set_threads(int threads) {
  return with_status([&] { caller().context.threads = threads > 0 ? threads : -1; });
}

vicinal_status vicinal_load(const char* path, vicinal_model** model) {
  return made(model, [&] { return vicinal_model{Model::load(path_of(path))}; });
}

vicinal_status vicinal_load_bytes(const void* bytes, size_t size, vicinal_model** model) {
  return made(model, [&] {
    std::istringstream stream(std::string(static_cast<const char*>(given(bytes, "bytes")), size));
    return vicinal_model{Model::load(stream)};
  });
}

vicinal_status vicinal_save(const vicinal_model* model, const char* path) {
  return with_status([&] { given(model, "model")->model.save(path_of(path)); });
}

void vicinal_free_model(vicinal_model* model) { delete model; }

vicinal_status vicinal_describe(const vicinal_model* model, const char** json) {
  return with_status([&] {
    const auto& [own, description] = *given(model, "model");
    *given(json, "json") = description.get(std::bind_front(description_of, own)).c_str();
  });
}

vicinal_status vicinal_fit(const vicinal_samples* samples, const char* method, const char* options,
                           vicinal_model** model) {
  return made(model, [&] {
    TrainingSet data = training_set(*given(samples, "samples"));
    Settings settings = settings_in(options);
    const double rate = taken_from(settings, "rate");
    const auto channels = static_cast<Index>(taken_from(settings, "channels"));
    const char* usual =
        samples->quantities != nullptr ? RegressOptions::method : LclrdOptions::method;
    method = method != nullptr ? method : usual;
    Schema& schema = data.schema;
    schema.image = parse_image_shape(shape_asked(method, settings));
    schema.resized = schema.image.has_value(); // so that a frame may have any size
    Dataset series;
    if (const MatRef values = mapped(data.samples); schema.image) {
      schema.white = white_of_values(values.maxCoeff());
    } else if (rate > 0 || channels > 0 || is_padded(values)) {
      ReadOptions reading;
      read_for_fit(reading, method, settings);
      reading.recordings = reading.recordings ? reading.recordings
                           : rate > 0         ? std::optional(true)
                                              : std::nullopt;
      series = read_as_series(data.samples, std::max<Index>(channels, 1), rate, reading);
      data.samples = series.samples;
      schema = series.schema;
    } else if (values.hasNaN()) {
      schema.columns.resize(samples->columns);
    }
    return with_warnings(fit(data, method, settings, caller().context).model);
  });
}

vicinal_status vicinal_enroll(const vicinal_model* model, const vicinal_samples* samples,
                              vicinal_model** grown) {
  return made(grown, [&] {
    TrainingSet data = training_set(*given(samples, "samples"));
    const Matrix cut = as_model_needs(given(model, "model")->model, data.samples);
    data.samples = cut.rows > 0 ? cut : data.samples;
    return with_warnings(model->model.enroll(data, caller().context));
  });
}

vicinal_status vicinal_answer_rows(const vicinal_model* model, const float* values, size_t rows,
                                   size_t columns, double reject, vicinal_answers** answers) {
  return made(answers, [&] {
    const MatrixView samples = rows_of(values, rows, columns);
    const Matrix cut = as_model_needs(given(model, "model")->model, samples);
    return answered(model->model, cut.rows > 0 ? cut : samples, reject);
  });
}

vicinal_status vicinal_answer_frame(const vicinal_model* model, const vicinal_frame* frame,
                                    double reject, vicinal_answers** answers) {
  return made(answers, [&] {
    const Model& own = given(model, "model")->model;
    const Frame seen = frame_of(*given(frame, "frame"));
    vicinal_answers all = answered(own, read_for(own, seen, caller().context), reject);
    all.sizes = {seen.shape};
    return all;
  });
}

vicinal_status vicinal_row_of_frame(const vicinal_model* model, const vicinal_frame* frame,
                                    float* row, size_t columns) {
  return with_status([&] {
    const Matrix seen =
        read_for(given(model, "model")->model, frame_of(*given(frame, "frame")), caller().context);
    if (std::cmp_not_equal(columns, seen.cols)) {
      fail<OptionError>("the row has room for ", columns, " numbers, and the model's have ",
                        seen.cols);
    }
    std::ranges::copy(seen.values, given(row, "row"));
  });
}

void vicinal_free_answers(vicinal_answers* answers) { delete answers; }

vicinal_status vicinal_get_answer(const vicinal_answers* answers, size_t row,
                                  vicinal_answer* answer) {
  return with_status([&] {
    const Answers& found = given(answers, "answers")->found;
    const Model& model = answers->model;
    const Index i = below(row, found.familiarity.size(), "row");
    *given(answer,
           "answer") = {model.is_regressor() ? "" : model.classes()[found.ranked(i, 0)].c_str(),
                        found.confidence.cols() > 0 ? found.confidence(i, 0) : NAN,
                        found.familiarity[i], found.unknown[i] ? 1 : 0,
                        model.is_inspector() && found.ranked(i, 0) == Inspector::faulty ? 1 : 0};
  });
}

vicinal_status vicinal_get_estimate(const vicinal_answers* answers, size_t row, size_t target,
                                    vicinal_estimate* estimate) {
  return with_status([&] {
    const Index rows = given(answers, "answers")->found.familiarity.size();
    const Index targets = std::ssize(answers->estimates) / rows;
    const Estimate& one =
        answers->estimates[below(row, rows, "row") * targets + below(target, targets, "target")];
    *given(estimate, "estimate") = {one.value, one.low, one.high, one.outside ? 1 : 0};
  });
}

vicinal_status vicinal_get_faults(vicinal_answers* answers, size_t row,
                                  const vicinal_fault** faults, size_t* count) {
  return with_status([&] {
    const Index i = below(row, given(answers, "answers")->found.familiarity.size(), "row");
    std::ignore = inspector_in(answers->model);
    std::vector<vicinal_fault>& own = answers->faults[i];
    if (answers->unlocated.contains(i)) {
      const auto found =
          answers->model.faults(viewed(answers->unlocated[i]), answers->sizes, caller().context);
      std::ranges::transform(found[0], std::back_inserter(own), for_c);
      answers->unlocated.erase(i);
    }
    *given(faults, "faults") = own.data();
    *given(count, "count") = own.size();
  });
}
