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
#include "tasks/inspect/verdicts.hpp"
#include "tasks/prepare.hpp"
#include "vicinal/limits.hpp"
#include "vicinal/option.hpp"
#include "vicinal/regress.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>

namespace vicinal {
namespace {

/// The options that were given, among those that bear on some data only.
std::vector<const char*> given_options(const ReadOptions& options) {
  std::vector<const char*> given;
  for (const auto& [option, is_set] :
       {std::pair("variable", !options.variable.empty()),
        {"layout", !options.layout.empty()},
        {"drop", !options.drop.empty()},
        {"header", !options.header.empty()},
        {"join", !options.join.empty()},
        {"decimal", !options.decimal.empty()},
        {"resize", options.resize.has_value()},
        {"colour", options.colour},
        {"window", options.window != 0},
        {"hop", options.hop != 0},
        {"region", !options.region.empty()},
        {"mask", !options.mask.empty() || options.mask_values.rows > 0},
        {"exclude", !options.exclude.empty()},
        {"label_pattern", !options.label_pattern.empty()},
        {"label_depth", options.label_depth > 0},
        {"range", !options.range.empty()},
        {"units", !options.units.empty()},
        {"encoder_size", options.encoder_size.has_value()},
        {"encoder_mean", !options.encoder_mean.empty()},
        {"encoder_std", !options.encoder_std.empty()}}) {
    given.insert(given.end(), is_set ? 1 : 0, option);
  }
  return given;
}

} // namespace

Collector::Collector(const ReadOptions& options, Consumer consumer)
    : options(options), consumer_(std::move(consumer)) {
  use_units(units_of("", ""), 0);
  if (!options.label_pattern.empty()) {
    pattern_.emplace(options.label_pattern, "label_pattern");
  }
}

Units Collector::units_of(const std::string& axis_heading, const std::string& value_heading) const {
  return vicinal::units_of(axis_heading, value_heading, options);
}

void Collector::use_units(const Units& units, Index points) {
  const std::string key = concat(units.values, " ", units.background.value_or(0), " ", points);
  source_ = std::ranges::find(sources_, key, &UnitSource::key) - sources_.begin();
  sources_.resize(std::max(sources_.size(), source_ + 1), {key, units});
}

void Collector::leave_out(const std::string& name, const std::string& reason) {
  account.skip("sample", name, reason);
  if (reason == no_label && !wants_numbers(options)) {
    note(Note::Type::decision, "samples without a label are left out; ", Hint{"unlabelled"},
         " learns from them too");
  }
  for (Index row = std::ssize(data.names); left_out_ == 0 && row < data.samples.rows; ++row) {
    data.names.push_back(std::to_string(count_ - data.samples.rows + row + 1));
  }
  ++left_out_;
}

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
  spectra_.reset();
  // Unless the reader of recordings has made their spectra, rows for such a model are recordings.
  if (const Schema* own = model(); own != nullptr && own->frame > 0 && data.schema.frame == 0 &&
                                   features % own->channels == 0 &&
                                   features >= PowerSpectra::fewest_points * own->channels) {
    if (const auto& known = options.expected->model) {
      require_length(task_of(*known), features / own->channels);
    }
    features = spectra_.emplace(own->frame, own->channels).features();
  }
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
                    const Origin& origin, bool falls_short) {
  std::vector<double> cut;
  if (!in_range_.empty()) {
    std::ranges::transform(in_range_, std::back_inserter(cut), [&](Index j) { return values[j]; });
    values = cut;
  }
  if (spectra_) {
    const Row own = spectra_->of_rows(RowD::Map(values.data(), std::ssize(values)).cast<float>());
    cut.assign(own.begin(), own.end());
    values = cut;
  }
  if (count_ >= limits::samples || count_ * data.samples.cols >= limits::values) {
    fail("there are more than ", count_, " samples, which is past the limit");
  }
  const auto sample = [&] {
    return origin.name.empty() ? concat("row ", count_ + left_out_ + 1) : origin.name;
  };
  const bool wants_label = label && options.labels != "none";
  if (wants_label && needs_labels() &&
      (label->empty() || (wants_numbers(options) && !GridCell{*label}.is_numeral() &&
                          label->find(between_targets) == std::string::npos))) {
    leave_out(sample(), label->empty() ? no_label : "without a number to learn");
    return;
  }
  if (wants_label && !is_utf8(*label)) {
    fail("the label of ", sample(), ", '", *label, "', is not UTF-8 text; rename it");
  }
  const std::vector<Column>& columns = data.schema.columns;
  const bool has_gaps = options.missing || falls_short || !columns.empty();
  const auto unusable = [&](double value) {
    return !(std::abs(value) <= std::numeric_limits<float>::max()) &&
           !(has_gaps && std::isnan(value));
  };
  if (const auto bad = std::ranges::find_if(values, unusable); bad != values.end()) {
    const Index place = bad - values.begin();
    const Index points = std::ssize(values) / std::max<Index>(data.schema.channels, 1);
    fail(sample(), ", ",
         data.schema.channels > 1 ? concat("a value of channel ", place / points + 1)
                                  : concat("column ", place + 1),
         " is ", std::isnan(*bad) ? "NaN" : "infinite or too large",
         "; give it a value, or leave the row out");
  }
  make_room((count_ + 1) * data.samples.cols);
  data.samples.values.insert(data.samples.values.end(), values.begin(), values.end());
  const auto added = std::span(data.samples.values).last(values.size());
  for (std::size_t j = 0; options.missing && j < added.size(); ++j) {
    const bool is_category = j < columns.size() && !columns[j].categories.empty();
    added[j] = added[j] == static_cast<float>(*options.missing) && !is_category ? NAN : added[j];
  }
  sources_[source_].rows.push_back(data.samples.rows++);
  ++count_;
  add_label(wants_label ? label : std::nullopt);
  add_origin(origin);
  constexpr Index batch_rows = 4096;
  constexpr Index batch_values = Index{1} << 23;
  if (consumer_ &&
      (data.samples.rows >= batch_rows || std::ssize(data.samples.values) >= batch_values)) {
    hand_on();
  }
}

void Collector::add_label(const std::optional<std::string>& label) {
  const std::string text = label.value_or("");
  if (!text.empty() && wants_numbers(options)) {
    const bool may_mark_thousands = text.size() - text.find(',') == 4 && !text.starts_with("0,");
    data.labels.push_back(
        may_mark_thousands || !any_number(text) ? text : number_label(*any_number(text)));
  } else if (!text.empty()) {
    data.labels.push_back(
        spellings_.try_emplace(comparable(text), with_plain_blanks(text)).first->second);
  } else if (label || options.unlabelled) {
    data.labels.emplace_back();
  }
}

void Collector::add_origin(const Origin& origin) {
  if (!origin.name.empty() || left_out_ > 0) {
    data.names.push_back(origin.name.empty() ? std::to_string(count_ + left_out_) : origin.name);
  }
  if (!origin.group.empty() || !data.groups.empty()) {
    data.groups.resize(data.samples.rows);
    data.groups.back() = origin.group;
  }
  if (origin.place || !data.places.empty()) {
    data.places.resize(data.samples.rows, {NAN, NAN});
    data.places.back() = origin.place.value_or(data.places.back());
  }
  if (origin.start || !data.starts.empty()) {
    data.starts.resize(data.samples.rows);
    data.starts.back() = origin.start.value_or(0);
  }
  if (origin.size || !data.sizes.empty()) {
    data.sizes.resize(data.samples.rows, data.schema.image.value_or(ImageShape{}));
    data.sizes.back() = origin.size.value_or(data.sizes.back());
  }
}

void Collector::find_backgrounds() {
  for (auto& [key, units, rows] : sources_) {
    if (rows.empty() || units.values.empty()) {
      continue;
    }
    if (!units.background) {
      const bool has_scale = is_share_of_light(units.values) && sources_.size() == 2;
      units.background =
          has_scale && full_scale
              ? full_scale
              : background_for(take_rows(mapped(data.samples), rows), units.values, options);
      full_scale = has_scale ? units.background : full_scale;
    }
    if (Units& own = data.schema.units; !options.expected && !own.background) {
      own = {units.values, own.axis, units.background};
    }
  }
}

void Collector::convert_units() {
  const bool is_query = options.expected.has_value();
  const Schema& schema = is_query ? options.expected->schema : data.schema;
  auto spectra = mapped(data.samples);
  if (!schema.axis.empty()) {
    heeded.insert("units");
    find_backgrounds();
  }
  for (auto& [key, units, rows] : sources_) {
    for (const Index i : schema.axis.empty() ? Indices() : rows) {
      if (const std::string was = convert_values(spectra.row(i), units, schema.units, options);
          !was.empty()) {
        const bool is_named = !units.values.empty();
        note(is_named ? Note::Type::decision : Note::Type::warning, "spectra that ",
             is_named ? "are " : "look like ", was, " are converted to ",
             is_query ? "the model's" : "the others'", " units",
             is_named ? Message() : Message("; ", Hint{"units"}, " says otherwise"));
      }
    }
    rows.clear();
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
    has_excused = true;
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

void Collector::check_labels() {
  Labels classes;
  std::ranges::copy(std::views::values(spellings_), std::back_inserter(classes));
  std::ranges::for_each(similar_label_warnings(classes), [&](const Note& own) { add_note(own); });
  if (spellings_.contains("None") && !options.expected) {
    note(Note::Type::warning,
         "'None' is taken for a class; if it marks a missing label, empty those cells");
  }
  if (count_ > 3 && 10 * std::ssize(spellings_) > 9 * count_ && !data.schema.image &&
      !data.schema.encoder && (data.schema.axis.empty() || data.names.empty()) &&
      !options.expected) {
    note(Note::Type::warning, "nearly every sample is a class of its own, as '",
         data.labels.front(), "' is; if those are names and not labels, see ", Hint{"target"}, ", ",
         Hint{"label_pattern"}, " and ", Hint{"layout"});
  }
}

void Collector::hand_on() {
  convert_units();
  consumer_(data);
  data.samples.rows = 0;
  data.samples.values.clear();
  data.labels.clear();
  data.names.clear();
  data.groups.clear();
  data.places.clear();
  data.sizes.clear();
  data.starts.clear();
}

Dataset Collector::finish() {
  convert_units();
  if (left_out_ > 0 && data.split) {
    fail("the file's split counts samples that have no label; label them, or take out the split");
  }
  if (const auto& model = options.expected;
      !options.range.empty() && (!model || model->schema.range == options.range)) {
    heeded.insert("range");
    if (!model) {
      data.samples = within_range(data.samples, data.schema, options.range);
    }
  }
  std::ranges::for_each(account.notes(), [&](const Note& own) { add_note(own); });
  for (const char* option : given_options(options)) {
    if (!heeded.contains(option)) {
      note(Note::Type::warning, Hint{option}, " has no effect on this data");
    }
  }
  data.quantities = wants_numbers(options);
  if (consumer_) {
    if (data.samples.rows > 0) {
      hand_on();
    }
    return std::move(data);
  }
  if (inspects(options)) {
    fill_in_good(data.labels, data.schema.target);
  }
  if (std::ssize(data.labels) != count_) {
    data.labels.clear(); // labels for only some samples are no labels
  } else if (const Index none = std::ranges::count(data.labels, "");
             none > 0 && !options.unlabelled && (none == count_ || !options.inspection)) {
    some_labels = std::exchange(data.labels, {});
    some_labels.resize(none < count_ ? count_ : 0);
  }
  for (Index i = 0; options.groups.empty() && i < std::ssize(data.groups); ++i) {
    data.groups[i] = data.groups[i].empty() ? concat("\n", i) : data.groups[i]; // one of its own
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

std::vector<Note> similar_label_warnings(const Labels& labels) {
  std::vector<Note> notes;
  std::map<std::string, std::string> alike;
  for (const std::string& label : std::set(labels.begin(), labels.end())) {
    const std::string key = comparable(label);
    if (const auto [other, is_new] =
            alike.emplace(lower_case(key.substr(0, key.find_last_not_of(". ") + 1)), label);
        !is_new && label.size() > 1) {
      notes.push_back(
          {Note::Type::warning, Message("'", other->second, "' and '", label,
                                        "' are two classes; if they are one, spell them alike")});
    }
  }
  return notes;
}

ReadOptions::Expected expected_by(const Model& model) {
  return {model.n_features(), model.schema(), model.classes(), model};
}

} // namespace vicinal
