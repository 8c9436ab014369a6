#include "io/ingest/collector.hpp"

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/unicode.hpp"
#include "io/formats/array.hpp"
#include "io/formats/files.hpp"
#include "io/ingest/onto_axis.hpp"
#include "io/ingest/range.hpp"
#include "model/front_end.hpp"
#include "numeric/units.hpp"
#include "vicinal/limits.hpp"
#include "vicinal/option.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace vicinal {

Collector::Collector(const ReadOptions& options, Consumer consumer)
    : options(options), consumer_(std::move(consumer)),
      given_unit_(units_of("", "", options).values) {}

void Collector::expect(Index samples, Index features) {
  if (!options.encoder.empty() && !data.schema.encoder) {
    fail<OptionError>("an encoder takes pictures, and these samples are none; leave out ",
                      Hint{"encoder"});
  }
  if (features > data.schema.most_features() || samples > limits::samples - count_) {
    fail("there are ", samples, " samples of ", features, " features; the limits are ",
         limits::samples, " and ", data.schema.most_features(),
         data.schema.image ? Message(", so scale the pictures down with ", Hint{"resize"})
                           : Message());
  }
  if (features < 1) {
    fail("the samples have no features");
  }
  in_range_.clear();
  if (const auto& model = options.expected;
      suits_model(options, features) && features != model->features) {
    in_range_ = points_in_range(model->schema.whole_axis, model->schema.range);
    features = std::ssize(in_range_);
  }
  if (count_ > 0 && features != data.samples.cols) {
    fail("some samples have ", data.samples.cols, " features and others ", features);
  }
  if (options.expected && features != options.expected->features) {
    fail("the samples have ", features, " features, but the model was trained on ",
         options.expected->features);
  }
  data.samples.cols = features;
  const Index size = checked_size({count_ + samples, features}, "the data");
  make_room(size);
}

void Collector::make_room(Index values) {
  std::vector<float>& held = data.samples.values;
  if (!consumer_ && static_cast<std::size_t>(values) > held.capacity()) {
    // With room for many small files, and for rows that were not announced.
    values = std::max(values, 2 * std::ssize(held));
    require_memory(4 * static_cast<double>(values + std::ssize(held)), "the data",
                   Message("use fewer samples, or ", Hint{"resize"}, " for pictures"));
    held.reserve(values);
  }
}

void Collector::add(std::span<const double> values, const std::optional<std::string>& label,
                    const Origin& origin, const std::string& unit, bool falls_short) {
  std::vector<double> cut;
  if (!in_range_.empty()) {
    std::ranges::transform(in_range_, std::back_inserter(cut), [&](Index j) { return values[j]; });
    values = cut;
  }
  if (count_ >= limits::samples || count_ * data.samples.cols >= limits::values) {
    fail("there are more than ", count_, " samples, which is past the limit");
  }
  const std::string sample =
      origin.name.empty() ? concat("row ", count_ + unlabelled_ + 1) : origin.name;
  const bool wants_label = label && options.labels != "none";
  if (wants_label && label->empty() && needs_labels()) {
    if (!options.skip_incomplete) {
      fail(sample, " has no label; give it one, learn from it with ", Hint{"unlabelled"},
           ", or leave out such samples with ", Hint{"skip_incomplete"});
    }
    ++unlabelled_;
    plan.skip("sample", sample, Message("without a label"));
    return;
  }
  if (wants_label && !is_utf8(*label)) {
    fail("the label of ", sample, ", '", *label, "', is not UTF-8 text; rename it");
  }
  const auto unusable = [&](double value) {
    return !((options.missing || falls_short) && std::isnan(value)) &&
           !(std::abs(value) <= std::numeric_limits<float>::max());
  };
  if (const auto bad = std::ranges::find_if(values, unusable); bad != values.end()) {
    fail(sample, ", column ", bad - values.begin() + 1, " is ",
         std::isnan(*bad) ? "NaN" : "infinite or too large",
         "; give it a value, or leave the row out");
  }
  make_room((count_ + 1) * data.samples.cols);
  data.samples.values.insert(data.samples.values.end(), values.begin(), values.end());
  if (options.missing) {
    std::ranges::replace(std::span(data.samples.values).last(values.size()),
                         static_cast<float>(*options.missing), NAN);
  }
  convert(std::span(data.samples.values).last(values.size()), unit);
  check_precision(values);
  ++data.samples.rows;
  ++count_;
  if (wants_label && !label->empty() && wants_numbers(options)) {
    const bool may_mark_thousands =
        label->size() - label->find(',') == 4 && !label->starts_with("0,");
    data.labels.push_back(
        may_mark_thousands || !any_number(*label) ? *label : number_label(*any_number(*label)));
  } else if (wants_label && !label->empty()) {
    data.labels.push_back(spellings_.try_emplace(comparable(*label), *label).first->second);
  } else if (options.unlabelled) {
    data.labels.emplace_back();
  }
  add_origin(origin);
  constexpr Index batch_rows = 4096;
  constexpr Index batch_values = Index{1} << 23;
  if (consumer_ &&
      (data.samples.rows >= batch_rows || std::ssize(data.samples.values) >= batch_values)) {
    hand_on();
  }
}

void Collector::add_origin(const Origin& origin) {
  if (!origin.name.empty()) {
    data.names.push_back(origin.name);
  }
  if (origin.place || !data.places.empty()) {
    data.places.resize(data.samples.rows, {NAN, NAN});
    data.places.back() = origin.place.value_or(data.places.back());
  }
  if (origin.size || !data.sizes.empty()) {
    data.sizes.resize(data.samples.rows, data.schema.image.value_or(ImageShape{}));
    data.sizes.back() = origin.size.value_or(data.sizes.back());
  }
}

void Collector::convert(std::span<float> spectrum, std::string unit) {
  const bool is_query = options.expected.has_value();
  if ((is_query ? options.expected->schema : data.schema).axis.empty()) {
    return;
  }
  plan.heed({"units"});
  unit = unit.empty() ? given_unit_ : unit;
  Eigen::Map<Row> values(spectrum.data(), std::ssize(spectrum));
  if (Units& own = data.schema.units; !is_query && !own.background && !unit.empty()) {
    own.values = unit;
    own.background = background_of(values, unit);
  }
  const Units& wanted = (is_query ? options.expected->schema : data.schema).units;
  if (const std::string was = convert_values(values, unit, wanted, options); !was.empty()) {
    note(unit.empty() ? Note::Type::warning : Note::Type::decision, "spectra that ",
         unit.empty() ? "look like " : "are ", was, " are converted to ",
         is_query ? "the model's" : "the others'", " units",
         unit.empty() ? Message("; ", Hint{"units"}, " says otherwise") : Message());
  }
}

void Collector::for_file(const fs::path& path, const std::function<void()>& work) const {
  try {
    work();
  } catch (const Error& error) {
    const bool is_about_the_run = dynamic_cast<const OptionError*>(&error) != nullptr ||
                                  dynamic_cast<const Cancelled*>(&error) != nullptr;
    if (!excuse || is_about_the_run) {
      throw;
    }
    excuse(path.string(), message_of(error));
  }
}

const PictureEncoder* Collector::encoder(const ImageShape& proportions) {
  const auto open = [&] { return PictureEncoder::open(options, proportions); };
  if (!encoder_ && options.expected && options.expected->model &&
      options.expected->schema.encoder) {
    encoder_ = std::any_cast<std::optional<PictureEncoder>>(
        Model::Impl::of(*options.expected->model).encoder->get(open));
  } else if (!encoder_) {
    encoder_ = open();
  }
  if (encoder_) {
    encoder_->remembers = options.unlabelled;
  }
  return encoder_ ? &*encoder_ : nullptr;
}

void Collector::add_note(Note note) {
  if (std::string text = note.message.text(); std::ranges::count(data.notes, text) == 0) {
    data.notes.push_back(std::move(text));
    notes.push_back(std::move(note));
  }
}

void Collector::check_precision(std::span<const double> values) {
  constexpr Index rows_checked = 50;
  if (count_ >= rows_checked) {
    return;
  }
  lost_.resize(values.size());
  for (std::size_t j = 0; j < previous_.size(); ++j) {
    const double gap = std::abs(values[j] - previous_[j]);
    // A gap in the last digits of a double is itself only rounding.
    const bool real = gap > 1e-13 * std::abs(values[j]);
    lost_[j].first +=
        real && static_cast<float>(values[j]) == static_cast<float>(previous_[j]) ? 1 : 0;
    lost_[j].second += real ? 1 : 0;
  }
  previous_.assign(values.begin(), values.end());
}

void Collector::check_labels() {
  std::map<std::string, std::string> alike;
  for (const auto& [key, label] : spellings_) {
    if (const auto [other, is_new] =
            alike.emplace(lower_case(key.substr(0, key.find_last_not_of(". ") + 1)), label);
        !is_new && label.size() > 1) {
      note(Note::Type::warning, "'", other->second, "' and '", label,
           "' are two classes; if they are one, spell them alike");
    }
  }
  if (spellings_.contains("None") && !options.expected) {
    note(Note::Type::warning,
         "'None' is taken for a class; if it marks a missing label, empty those cells");
  }
  if (count_ > 3 && 10 * std::ssize(spellings_) > 9 * count_ && !data.schema.image &&
      !data.schema.encoder && (data.schema.axis.empty() || data.names.empty()) &&
      !options.expected) {
    note(Note::Type::warning, "nearly every sample is a class of its own, as '",
         data.labels.front(), "' is; if those are names and not labels, see ", Hint{"labels"},
         " and ", Hint{"layout"});
  }
}

void Collector::hand_on() {
  consumer_(data);
  data.samples.rows = 0;
  data.samples.values.clear();
  data.labels.clear();
  data.names.clear();
  data.groups.clear();
  data.places.clear();
  data.sizes.clear();
}

Dataset Collector::finish() {
  const auto coarse = std::ranges::find_if(
      lost_, [](const auto& counts) { return 3 * counts.first > counts.second; });
  if (coarse != lost_.end()) {
    note(Note::Type::warning, "the values of feature ", coarse - lost_.begin() + 1,
         " differ by less than 32-bit numbers can show; take off their common offset");
  }
  if (unlabelled_ > 0 && data.split) {
    fail("the file's split counts samples that have no label; label them, or take out the split");
  }
  if (const auto& model = options.expected;
      !options.range.empty() && (!model || model->schema.range == options.range)) {
    plan.heed({"range"});
    if (!model) {
      data.samples = within_range(data.samples, data.schema, options.range);
    }
  }
  std::ranges::for_each(plan.notes(options), [&](const Note& own) { add_note(own); });
  if (consumer_) {
    if (data.samples.rows > 0) {
      hand_on();
    }
    return std::move(data);
  }
  if (std::ssize(data.labels) != count_) {
    data.labels.clear(); // labels for only some samples are no labels
  }
  if (data.has_private_names &&
      std::set(data.names.begin(), data.names.end()).size() < data.names.size()) {
    data.names.clear(); // an id that several rows share cannot stand for one
  }
  check_labels();
  if (training_part_ && *training_part_ > 0 && *training_part_ < count_) {
    data.split =
        Split{std::vector<Index>(*training_part_), std::vector<Index>(count_ - *training_part_)};
    std::iota(data.split->train.begin(), data.split->train.end(), 0);
    std::iota(data.split->test.begin(), data.split->test.end(), *training_part_);
  }
  return std::move(data);
}

void Reading::require_labels(const std::string& source) const {
  if (std::ranges::all_of(data.labels, &std::string::empty)) {
    const auto note = std::ranges::find(notes, Note::Type::no_labels, &Note::type);
    fail(source, ": ",
         note != notes.end()
             ? note->message
             : Message("not every sample has a label: use a folder for each class, or ",
                       Hint{"labels"}));
  }
}

bool wants_numbers(const ReadOptions& options) {
  return options.quantities ||
         (options.expected && options.expected->model && options.expected->model->is_regressor());
}

bool inspects(const ReadOptions& options) {
  return options.inspection ||
         (options.expected && options.expected->model && options.expected->model->is_inspector());
}

bool suits_model(const ReadOptions& options, Index features) {
  const auto& model = options.expected;
  return model && features > 0 &&
         (features == model->features || features == std::ssize(model->schema.whole_axis));
}

ReadOptions::Expected expected_by(const Model& model) {
  return {model.n_features(), model.schema(), model.classes(), model};
}

} // namespace vicinal
