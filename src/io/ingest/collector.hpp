#pragma once

#include "base/message.hpp"
#include "io/encoder/encoder.hpp"
#include "io/ingest/account.hpp"
#include "io/plan/planner.hpp"
#include "numeric/axis.hpp"
#include "numeric/power_spectra.hpp"
#include "vicinal/model.hpp"
#include "vicinal/read.hpp"

#include <atomic>
#include <functional>

namespace vicinal {

/// What a sample is called, if not by its number; where on a map it lies; a picture's own size; its
/// specimen; and where a window starts.
struct Origin {
  std::string name = {};
  std::optional<Place> place = {};
  std::optional<ImageShape> size = {};
  std::string group = {};
  std::optional<Index> start = {};
};

/// Where every reader puts its samples. It checks them, brings them to one scale, and either keeps
/// them all or hands them on in batches.
class Collector {
public:
  using Consumer = std::function<void(const Dataset& batch)>;

  /// Damages a picture at its own size, for an experiment with an encoder.
  using Damage = std::function<void(Row& pixels, const ImageShape&, const std::string& name)>;

  /// Is told of a file among others that cannot be read, and the rest still are.
  using Excuse = std::function<void(const std::string& name, const Message&)>;

  explicit Collector(const ReadOptions& options, Consumer consumer = {});

  /// Announces samples, so that too many are refused before they are read.
  void expect(Index samples, Index features);
  /// Says that the spectra which follow have those units, and so many points in their file.
  void use_units(const Units& units, Index points);
  /// An empty label is a missing one. A spectrum that `falls_short` of the axis has NaNs there.
  void add(std::span<const double> values, const std::optional<std::string>& label,
           const Origin& origin = {}, bool falls_short = false);
  static constexpr const char* no_label = "without a label";
  /// Counts a sample that is not added, so that later ones keep their numbers.
  void leave_out(const std::string& name, const std::string& reason);
  /// Makes the samples so far the training part of a split, and the rest its test part.
  void start_test_part() { training_part_ = count_; }
  template <class... Parts> void note(Note::Type type, const Parts&... parts) {
    add_note({type, Message(parts...)});
  }
  /// Runs the work on one of several files. If there is an `excuse`, it gets a fault in the file.
  void for_file(const std::filesystem::path& path, const std::function<void()>& work) const;
  Dataset finish();

  /// The encoder that the options or their model name, which is opened once. Null if there is none.
  const PictureEncoder* encoder(const ImageShape& proportions = {1, 1});

  /// Queries need none.
  [[nodiscard]] bool needs_labels() const {
    return !options.expected && !options.unlabelled && !options.inspection;
  }
  [[nodiscard]] bool may_lack_labels() const {
    return options.expected || options.unlabelled || options.skip_incomplete;
  }
  [[nodiscard]] bool skips_incomplete() const { return options.skip_incomplete; }
  /// Whether the model is to fill in what a query lacks.
  [[nodiscard]] bool keeps_gaps() const { return options.missing.has_value(); }
  /// The schema that queries must match. Null in training.
  [[nodiscard]] const Schema* model() const {
    return options.expected ? &options.expected->schema : nullptr;
  }
  /// The units that a file's headings name, or else those of the option `units`.
  [[nodiscard]] Units units_of(const std::string& axis_heading,
                               const std::string& value_heading) const;
  /// The part of a table's label that the option `label_pattern` finds, if it is set.
  [[nodiscard]] std::string by_pattern(const std::string& label) const {
    return pattern_ && !label.empty() ? (*pattern_)(label) : label;
  }
  [[nodiscard]] Index count() const { return count_; }

  const ReadOptions& options;
  Damage damage;
  Excuse excuse;
  mutable std::atomic<bool> has_excused = false;
  Account account;
  /// The fields of the options that bear on this data.
  std::set<std::string> heeded;
  /// The value of white in pictures of over 8 bits, or of all the light in spectra, once it is
  /// known.
  std::optional<double> full_scale;
  Labels some_labels;
  Dataset data;
  /// `finish` also leaves them in the data, as plain text.
  std::vector<Note> notes;

private:
  void add_note(Note note);
  void add_label(const std::optional<std::string>& label);
  void find_backgrounds();
  void convert_units();
  void add_origin(const Origin& origin);
  void hand_on();
  void check_labels();
  void make_room(Index values);

  Consumer consumer_;
  std::optional<PictureEncoder> encoder_;
  std::optional<NamePattern> pattern_;
  /// The spectra that have one heading and one length are from one source, and on one scale.
  struct UnitSource {
    std::string key;
    Units units;
    Indices rows = {};
  };
  std::vector<UnitSource> sources_;
  std::size_t source_ = 0;
  Indices in_range_; // of queries without an axis, which lie on the whole of the model's
  std::optional<PowerSpectra> spectra_;
  Index count_ = 0;
  Index left_out_ = 0;
  std::map<std::string, std::string> spellings_; // the first of each label
  std::optional<Index> training_part_;
};

/// Warns of labels that differ so little that they may be meant as one.
std::vector<Note> similar_label_warnings(const Labels& labels);

/// Whether pictures that are read so go through an encoder.
inline bool encodes(const ReadOptions& options) {
  return !options.encoder.empty() || (options.expected && options.expected->schema.encoder);
}

/// What queries to that model must match.
ReadOptions::Expected expected_by(const Model& model);

} // namespace vicinal
