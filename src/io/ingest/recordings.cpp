// Cuts recordings into windows, and brings them to one rate.
#include "base/fail.hpp"
#include "io/formats/names.hpp"
#include "io/formats/recording.hpp"
#include "io/ingest/readers.hpp"
#include "model/front_end.hpp"
#include "numeric/power_spectra.hpp"
#include "tasks/prepare.hpp"
#include "vicinal/limits.hpp"

namespace vicinal {
namespace {

/// A recording that is yet to be opened.
struct Source {
  std::string name;
  std::optional<std::string> label;
  std::string group;
  std::function<Recording()> open;
  /// As the user knows it, which decides what is held out together.
  std::string class_name = label.value_or("");
};

/// A whole recording or a window of one, with a row for each channel.
struct Piece {
  Mat points;
  double rate;
  std::optional<std::string> label;
  Origin origin;
};

/// Up to so many more points, after those that are `held`.
void read_more(const Recording& recording, Index count, std::vector<float>& held) {
  constexpr Index block = 1 << 16;
  for (Index left = count, got = block; left > 0 && got == block; left -= got) {
    const Mat more = recording.next(std::min(left, block));
    if (std::ssize(held) + more.size() > limits::pixels) {
      fail("it has more than ", limits::pixels, " values; cut it into samples with ",
           Hint{"window"});
    }
    if (more.array().isInf().any()) {
      fail("it has a value that is infinite or too large; give it a number");
    }
    held.insert(held.end(), more.data(), more.data() + more.size());
    got = more.rows();
  }
}

/// By the `known` names if it has them all, and else all as they come.
Indices channels_to_read(const Recording& recording, const Labels& known) {
  Indices order;
  for (const std::string& name : known) {
    if (std::ranges::count(recording.names, name_key(name), name_key) == 1 &&
        std::ssize(recording.names) == recording.channels) {
      order.push_back(std::ranges::find(recording.names, name_key(name), name_key) -
                      recording.names.begin());
    }
  }
  return known.empty() || order.size() < known.size() ? all_indices(recording.channels) : order;
}

class RecordingReader {
public:
  explicit RecordingReader(Collector& collector)
      : collector_(collector), options_(collector.options), schema_(collector.data.schema) {
    if (const Schema* model = collector.model(); model != nullptr && collector.count() == 0) {
      schema_ = {.channels = model->channels,
                 .rate = model->rate,
                 .window = model->window,
                 .hop = model->hop,
                 .frame = model->frame,
                 .channel_names = model->channel_names};
    }
    schema_.window = options_.window > 0 ? options_.window : schema_.window;
    schema_.hop = options_.hop > 0      ? options_.hop
                  : options_.window > 0 ? options_.window
                                        : schema_.hop;
    if (options_.window < 0 || options_.window > limits::features || options_.hop < 0 ||
        (options_.hop > 0 && schema_.window == 0)) {
      fail<OptionError>(Hint{"window"}, " must be from 1 to ", limits::features, " points, and ",
                        Hint{"hop"}, " needs one");
    }
    collector.heeded.insert({"window", "hop", "variable", "decimal"});
  }

  void run(const std::vector<Source>& sources) {
    std::map<std::string, Index> sizes;
    for (const Source& source : sources) {
      ++sizes[source.class_name];
    }
    for (const Source& source : sources) {
      // A quantity differs from one recording to the next, so none would be left to test on.
      const bool is_alone =
          wants_numbers(options_) ? sources.size() < 3 : sizes[source.class_name] == 1;
      const auto work = [&] { naming(source.name, [&] { cut(source, is_alone); }); };
      sources.size() > 1 ? collector_.for_file(source.name, work) : work();
    }
    if (!waiting_.empty()) {
      settle();
    }
  }

private:
  [[nodiscard]] bool is_settled() const { return options_.expected || collector_.count() > 0; }
  [[nodiscard]] double speed_of(double rate) const {
    constexpr double jitter = 0.005; // of a clock
    const double speed = rate > 0 && schema_.rate > 0 ? rate / schema_.rate : 1;
    return std::abs(speed - 1) < jitter ? 1 : speed;
  }

  /// Returns the channels to read. The first recording of all sets the rate and the channels.
  Indices admit(const Recording& recording) {
    has_sound_ |= recording.is_sound;
    if (!is_settled() && waiting_.empty()) {
      schema_.rate = recording.rate;
      schema_.channels = recording.channels;
      schema_.channel_names =
          std::ssize(recording.names) == recording.channels ? recording.names : Labels();
    }
    Indices order = channels_to_read(recording, schema_.channel_names);
    schema_.channels = schema_.channels > 0 ? schema_.channels : recording.channels;
    // A sound is the same through one microphone or two.
    if (std::ssize(order) != schema_.channels && !recording.is_sound) {
      fail("it has ", recording.channels, " channels, where ",
           options_.expected ? "the model has " : "the first recording has ", schema_.channels,
           "; name those to read with ", Hint{"variable"});
    }
    if (const Labels& known = schema_.channel_names;
        !known.empty() && recording.names.size() == known.size() &&
        !std::ranges::equal(take(recording.names, order), known, {}, name_key, name_key)) {
      collector_.note(Note::Type::warning, "the channels ", listed(recording.names),
                      " are read as ", listed(known), "; check that they measure the same");
    }
    if (options_.expected && schema_.frame > 0 && schema_.rate == 0 && recording.rate > 0) {
      collector_.note(Note::Type::decision,
                      "the model learned from rows without a rate, which is taken to be ",
                      recording.rate, " points a second, as here");
    }
    return order;
  }

  void cut(const Source& source, bool is_alone) {
    const Recording recording = source.open();
    const Indices order = admit(recording);
    constexpr double most_speed = 50;
    const double speed = speed_of(recording.rate);
    if (speed > most_speed || speed < 1 / most_speed) {
      fail("it has ", recording.rate, " points a second, and the others ", schema_.rate,
           "; check the unit of its times");
    }
    const auto own = [&](Index points) {
      return std::max<Index>(std::lround(speed * static_cast<double>(points)), 1);
    };
    const Index window = schema_.window > 0 ? own(schema_.window) : limits::pixels + 1;
    const Index hop = schema_.window > 0 ? own(schema_.hop) : window;
    const std::size_t before = waiting_.size();
    std::vector<float> held;
    Index count = 0;
    for (Index skipped = 0;; ++count) {
      const Index had = std::ssize(held) / recording.channels;
      read_more(recording, skipped + window - had, held);
      held.erase(held.begin(),
                 held.begin() + std::min(skipped * recording.channels, std::ssize(held)));
      const Index points = std::ssize(held) / recording.channels;
      if (points < window && count > 0) {
        break;
      }
      if (points < (schema_.window > 0  ? (window + 1) / 2
                    : schema_.frame > 0 ? PowerSpectra::fewest_points
                                        : 1)) {
        fail("it has only ", points, " points",
             schema_.window > 0 ? concat(", and a window has ", window) : "");
      }
      Mat channels =
          Mat::Map(held.data(), points, recording.channels)(Eigen::all, order).transpose();
      if (channels.rows() != schema_.channels) {
        channels = column_means(channels).replicate(schema_.channels, 1).eval();
      }
      Piece piece{std::move(channels),
                  recording.rate,
                  source.label,
                  {.name = source.name, .group = source.group}};
      if (schema_.window > 0) {
        piece.origin = {.name = concat(source.name, "#", count + 1),
                        .group = source.group.empty() ? source.name : source.group,
                        .start = count * hop};
      }
      is_settled() ? add(piece) : waiting_.push_back(std::move(piece));
      skipped = hop;
    }
    if (is_alone && count > 1 && !is_settled()) {
      part_in_time(before, window);
    }
  }

  /// Makes groups of a recording's stretches, and drops each window that reaches into the next.
  void part_in_time(std::size_t first, Index window) {
    constexpr Index stretches = 5;
    const auto own = waiting_.begin() + static_cast<std::ptrdiff_t>(first);
    const Index length = *waiting_.back().origin.start + window;
    Index stretch = 0;
    Index end = 0;
    std::vector<Piece> kept;
    for (Piece& piece : std::ranges::subrange(own, waiting_.end())) {
      const Index start = *piece.origin.start;
      if (const Index now = start * stretches / length; now == stretch || start >= end) {
        stretch = now;
        end = start + window;
        piece.origin.group += concat(", stretch ", stretch + 1);
        kept.push_back(std::move(piece));
      }
    }
    waiting_.erase(own, waiting_.end());
    std::ranges::move(kept, std::back_inserter(waiting_));
  }

  /// Decides from the training pieces whether their spectra stand for them, and adds them.
  void settle() {
    std::vector<double> lengths;
    lengths.reserve(waiting_.size());
    for (const Piece& piece : waiting_) {
      lengths.push_back(static_cast<double>(piece.points.cols()) / speed_of(piece.rate));
    }
    std::ranges::sort(lengths);
    const bool differ = std::ranges::any_of(waiting_, [&](const Piece& piece) {
      return piece.points.cols() != waiting_[0].points.cols() || speed_of(piece.rate) != 1;
    });
    // Pieces of one length go on as they are, for the fit to judge by their labels.
    if (options_.recordings.value_or(has_sound_ || (differ && oscillate()))) {
      if (schema_.window == 0) { // all have the frequencies of the slowest
        const double before = schema_.rate;
        for (const Piece& piece : waiting_) {
          schema_.rate = piece.rate > 0 && speed_of(piece.rate) < 1 ? piece.rate : schema_.rate;
        }
        for (double& length : lengths) {
          length *= before > 0 ? schema_.rate / before : 1;
        }
      }
      schema_.shortest = std::lround(lengths[0]);
      schema_.frame = PowerSpectra::frame_for(std::lround(lengths[lengths.size() / 2]));
    } else {
      length_ = std::lround(lengths.back());
      schema_.resized = differ;
    }
    for (Piece& piece : waiting_) {
      add(std::exchange(piece, {}));
    }
  }

  [[nodiscard]] bool oscillate() const {
    constexpr Index enough = 16;
    const Index count = std::min(std::ssize(waiting_), enough);
    Index length = limits::features;
    for (Index k = 0; k < count; ++k) {
      length = std::min(length, waiting_[k * std::ssize(waiting_) / count].points.cols());
    }
    Mat rows(count, schema_.channels * length);
    for (Index k = 0; k < count; ++k) {
      rows.row(k) = waiting_[k * std::ssize(waiting_) / count]
                        .points.leftCols(length)
                        .reshaped<Eigen::RowMajor>();
    }
    return oscillation_of(rows, schema_.channels, true) == Oscillation::plain;
  }

  void warn_if_stretched_far(const Piece& piece, Index length) {
    const double share = static_cast<double>(piece.points.cols()) / speed_of(piece.rate) /
                         static_cast<double>(length);
    if (options_.expected && piece.rate > 0 && schema_.rate > 0 && (share < 0.5 || share > 2)) {
      collector_.note(
          Note::Type::warning, "the model learned series of ",
          static_cast<double>(length) / schema_.rate,
          " s, and some of these are stretched to that from under half or over twice as long; if "
          "their pace matters, train with ",
          Hint{"window"});
    }
  }

  void add(const Piece& piece) {
    std::vector<double> row;
    if (schema_.frame > 0) {
      const double speed = speed_of(piece.rate);
      if (constexpr double much_slower = 0.95; speed != 1) {
        const bool lacks = speed < much_slower;
        collector_.note(lacks ? Note::Type::warning : Note::Type::decision, "recordings at ",
                        piece.rate, " points a second are brought to ", schema_.rate,
                        lacks ? concat("; they lack what lies above ", piece.rate / 2, " Hz") : "");
      }
      if (options_.expected && options_.expected->model) {
        require_length(task_of(*options_.expected->model),
                       std::lround(static_cast<double>(piece.points.cols()) / speed));
      }
      if (!spectra_) {
        spectra_.emplace(schema_.frame, schema_.channels);
      }
      const Row own = (*spectra_)(piece.points, speed);
      row.assign(own.begin(), own.end());
    } else {
      const Index known =
          options_.expected ? options_.expected->features : collector_.data.samples.cols;
      const Index length = length_ > 0 ? length_ : known / schema_.channels;
      warn_if_stretched_far(piece, length);
      for (const auto& values : piece.points.rowwise()) {
        if (values.size() != length && has_sound_ && options_.expected &&
            options_.expected->schema.channels == 0) {
          fail("it is sound, and the model was trained on rows of ", length,
               " other values; train on the files themselves");
        }
        if (values.size() != length) {
          collector_.note(Note::Type::decision, "series of another length are resampled to ",
                          length, " points");
        }
        std::ranges::copy(stretched_to({values.begin(), values.end()}, length),
                          std::back_inserter(row));
      }
    }
    collector_.expect(1, std::ssize(row));
    collector_.add(row, piece.label, piece.origin);
  }

  Collector& collector_;
  const ReadOptions& options_;
  Schema& schema_;
  std::vector<Piece> waiting_;
  std::optional<PowerSpectra> spectra_;
  Index length_ = 0;
  bool has_sound_ = false;
};

void collect_sources(Collector& collector, std::vector<Source> sources) {
  const Labels& given = collector.options.given_labels;
  for (std::size_t i = 0; given.size() == sources.size() && i < given.size(); ++i) {
    sources[i].class_name = given[i];
  }
  if (const Schema* model = collector.model(); model != nullptr && model->image) {
    fail("these are series or recordings, and the model was trained on pictures");
  }
  RecordingReader(collector).run(sources);
}

} // namespace

void collect_recordings(Collector& collector, const SampleFiles& files) {
  const ReadOptions& options = collector.options;
  const std::string variable = options.variable.empty() && options.expected
                                   ? options.expected->schema.variable
                                   : options.variable;
  std::vector<Source> sources;
  for (const SampleFile& file : files) {
    sources.push_back({file.path.string(), file.label, file.group,
                       [&] { return open_recording(file.path, variable, decimal_mark(options)); }});
  }
  collect_sources(collector, std::move(sources));
  collector.data.schema.variable = variable;
}

void collect_recordings(Collector& collector, const std::vector<TimeSeries>& all) {
  std::vector<Source> sources;
  for (const TimeSeries& series : all) {
    const auto open = [&series] {
      const Index length =
          std::ssize(std::ranges::max(series.channels, {}, &std::vector<double>::size));
      const Index channels = std::ssize(series.channels);
      return Recording{
          channels, series.rate, [=, &series, passed = Index{0}](Index count) mutable {
            Mat points =
                Mat::NullaryExpr(std::min(count, length - passed), channels, [&](Index i, Index c) {
                  const std::vector<double>& own = series.channels[c];
                  return passed + i < std::ssize(own) ? static_cast<float>(own[passed + i]) : NAN;
                });
            passed += points.rows();
            return points;
          }};
    };
    sources.push_back(
        {std::to_string(collector.count() + std::ssize(sources) + 1), series.label, "", open});
  }
  collect_sources(collector, std::move(sources));
}

} // namespace vicinal
