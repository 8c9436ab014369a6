#pragma once

#include "base/message.hpp"
#include "io/encoder/encoder.hpp"
#include "io/ingest/plan.hpp"
#include "numeric/axis.hpp"
#include "vicinal/model.hpp"
#include "vicinal/read.hpp"

#include <functional>

namespace vicinal {

/// What a sample is called, if not by its number; where on a map it lies; and a picture's own size.
struct Origin {
  std::string name = {};
  std::optional<Place> place = {};
  std::optional<ImageShape> size = {};
};

/// Where every reader puts its samples. It checks them, and either keeps them all or hands them
/// on in batches.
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
  /// An empty label is a missing one. A spectrum is converted to the units of the model or of the
  /// data so far, from the `unit` that its file names or else the options do. One that
  /// `falls_short` of the axis has NaNs there.
  void add(std::span<const double> values, const std::optional<std::string>& label,
           const Origin& origin = {}, const std::string& unit = {}, bool falls_short = false);
  /// Makes the samples so far the training part of a split, and the rest its test part.
  void start_test_part() { training_part_ = count_; }
  template <class... Parts> void note(Note::Type type, const Parts&... parts) {
    add_note({type, Message(parts...)});
  }
  /// Runs the work on one of several files. If there is an `excuse`, it gets a fault in the file.
  void for_file(const std::filesystem::path& path, const std::function<void()>& work) const;
  Dataset finish();

  /// That of the options or their model, which is opened once. Null if there is none.
  const PictureEncoder* encoder(const ImageShape& proportions = {1, 1});

  /// Queries need none.
  [[nodiscard]] bool needs_labels() const { return !options.expected && !options.unlabelled; }
  [[nodiscard]] Index count() const { return count_; }

  const ReadOptions& options;
  Damage damage;
  Excuse excuse;
  Plan plan;
  Dataset data;
  /// `finish` also leaves them in the data, as plain text.
  std::vector<Note> notes;

private:
  void add_note(Note note);
  void convert(std::span<float> spectrum, std::string unit);
  void add_origin(const Origin& origin);
  void hand_on();
  void check_precision(std::span<const double> values);
  void check_labels();
  void make_room(Index values);

  Consumer consumer_;
  std::optional<PictureEncoder> encoder_;
  std::string given_unit_; // of the options
  Indices in_range_;       // of queries without an axis, which lie on the whole of the model's
  Index count_ = 0;
  Index unlabelled_ = 0;
  std::map<std::string, std::string> spellings_; // the first of each label
  std::vector<double> previous_;
  std::vector<std::pair<int, int>>
      lost_; // for each column, the differences that rounding took, and all
  std::optional<Index> training_part_;
};

/// A data set, with the typed notes and the plan of how it was read.
struct Reading {
  Dataset data;
  std::vector<Note> notes;
  Plan plan;

  /// Throws if there are no labels, with the reason.
  void require_labels(const std::string& source) const;
};

/// Reads files and folders of any format as one set. Errors name the path. With a consumer, the
/// samples go to it in batches.
Reading read_all(const std::vector<std::filesystem::path>& paths, const ReadOptions& options,
                 const Collector::Consumer& consumer = {}, const Collector::Damage& damage = {},
                 const Collector::Excuse& excuse = {});

/// The same for whatever `fill` collects. If its pictures turn out to differ in size, it runs
/// again.
Reading collect(const ReadOptions& options, const std::function<void(Collector&)>& fill,
                const Collector::Consumer& consumer = {});

/// Reads queries in memory. Spectra may have an `axis` of their own, whose `heading` names its
/// unit.
Reading read_rows(MatrixView rows, const Axis& axis, const std::string& heading,
                  const ReadOptions& options);

/// Whether the file is a table that `suggest` wrote. As `labels`, it labels only some samples.
bool is_suggestion_table(const std::filesystem::path& path);

/// Whether pictures that are read so go through an encoder.
inline bool encodes(const ReadOptions& options) {
  return !options.encoder.empty() || (options.expected && options.expected->schema.encoder);
}

/// Whether the labels are numbers to learn.
bool wants_numbers(const ReadOptions& options);

/// Whether the samples are for an inspector, which needs no labels.
bool inspects(const ReadOptions& options);

/// Whether rows of that width are queries for the model of the options.
bool suits_model(const ReadOptions& options, Index features);

/// What queries to that model must match.
ReadOptions::Expected expected_by(const Model& model);

} // namespace vicinal
