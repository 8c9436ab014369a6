#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "solvers/coding/partial.hpp"
#include "commands.hpp"
#include "io/formats/text.hpp"
#include "lines.hpp"
#include "system/write.hpp"

#include <fmt/format.h>
#include <mutex>

namespace vicinal::cli {
namespace {

/// The header's cells and each sample's, with a comma before each.
struct Columns {
  std::string header = "sample";
  Labels rows;
};

std::string suffix(Index rank) { return rank > 0 ? fmt::format("_{}", rank + 1) : ""; }

void add_verdicts(Columns& columns, const Inspection& found) {
  columns.header += ",label,score";
  for (Index i = 0; const float score : found.scores) {
    columns.rows[i++] +=
        fmt::format(",{},{:.4f}", score < found.threshold ? "faulty" : "good", score);
  }
}

void add_numbers(Columns& columns, const char* name, const std::vector<float>& numbers) {
  columns.header += concat(",", name);
  for (Index i = 0; const float number : numbers) {
    columns.rows[i++] += fmt::format(",{:.4f}", number);
  }
}

void add_matches(Columns& columns, const std::vector<std::vector<Match>>& hits) {
  for (Index rank = 0; rank < std::ssize(hits.front()); ++rank) {
    columns.header += fmt::format(",match{0},match_label{0},similarity{0}", suffix(rank));
    for (std::size_t i = 0; i < hits.size(); ++i) {
      const auto& [name, label, similarity] = hits[i][rank];
      columns.rows[i] += fmt::format(",{},{},{:.4f}", csv_cell(name), csv_cell(label), similarity);
    }
  }
}

struct Predict {
  QueryFlags query;
  Index top = 1;
  Index matches = 0;
  std::optional<double> reject;
  bool ignored = false;
  bool has_warned = false;
  /// In the line of a file that could not be read.
  std::size_t empty_cells = 0;

  void add_to(CLI::App& command) {
    query.add_to(command, "The CSV file to write (standard output)");
    query.add_missing_to(command);
    command.add_option("--top", top, "List this many classes for each sample (1)")
        ->check(CLI::PositiveNumber);
    command
        .add_option("--matches", matches,
                    "Also list this many training samples, the most similar first")
        ->check(CLI::Range(1, 1000).description(""));
    command
        .add_option("--reject", reject,
                    "Answer 'unknown' for strangers, at the cost of this share of known samples")
        ->type_name("RATE");
    command.add_flag("--ignored", ignored,
                     "Also give the share of each sample that is taken for damage");
  }

  /// Returns the samples' familiarity, if the model knows it.
  std::vector<float> add_labels(Columns& columns, const Model& model, MatrixView samples) const {
    const Context context = query.flags.context();
    const bool is_calibrated = model.has_probabilities();
    Assessment found = model.is_recogniser()
                           ? model.assess(samples, context)
                           : Assessment{is_calibrated ? model.probabilities(samples, context)
                                                      : model.scores(samples, context),
                                        {}};
    const float threshold = reject ? model.rejection_threshold(*reject) : 0;
    const char* unknown =
        std::ranges::count(model.classes(), "unknown") > 0 ? "(unknown)" : "unknown";
    for (Index rank = 0; rank < top; ++rank) {
      columns.header +=
          ",label" + suffix(rank) + (is_calibrated ? ",confidence" + suffix(rank) : "");
    }
    for (Index i = 0; i < samples.rows; ++i) {
      const Indices order = most_alike(mapped(found.probabilities).row(i), top);
      for (const Index c : order) {
        columns.rows[i] +=
            reject && c == order.front() && found.familiarity[i] < threshold
                ? concat(",", unknown, ",")
                : "," + csv_cell(model.classes()[c]) +
                      (is_calibrated ? fmt::format(",{:.4f}", found.probabilities(i, c)) : "");
      }
    }
    if (reject) {
      add_numbers(columns, "familiarity", found.familiarity);
    }
    return found.familiarity;
  }

  Columns answered(const Model& model, MatrixView given, const Labels& names) {
    const Context context = query.flags.context();
    const Matrix filled =
        query.data.options.missing ? model.fill_missing(given, context) : Matrix{};
    const MatrixView samples = filled.rows > 0 ? MatrixView(filled) : given;
    Columns columns;
    std::ranges::transform(names, std::back_inserter(columns.rows), csv_cell);
    if (model.is_inspector()) {
      add_verdicts(columns, model.inspect(samples, context));
    } else if (const auto familiarity = add_labels(columns, model, samples); !query.flags.quiet) {
      const auto notes = mismatch_notes(model, samples, familiarity, reject);
      if (notes.empty()) {
        query.flags.say(mixture_notes(model, samples, [&](Index i) { return names[i]; }, context));
      } else if (!std::exchange(has_warned, true)) {
        query.flags.say(notes);
      }
    }
    if (ignored) {
      add_numbers(columns, "ignored", model.ignored(samples, context));
    }
    if (matches > 0) {
      add_matches(columns, model.matches(samples, matches, context));
    }
    return columns;
  }

  /// In parts that are small enough for all their scores to be held.
  void write_batch(std::ostream& out, const Model& model, const Dataset& batch, Index before) {
    const Index most = (Index{1} << 24) / std::max<Index>(std::ssize(model.classes()), 1);
    for (Index first = 0; first < batch.samples.rows; first += most) {
      Labels names;
      for (Index i = first; i < std::min(first + most, batch.samples.rows); ++i) {
        names.push_back(sample_name(batch, i, before));
      }
      const Columns columns = answered(
          model, {batch.samples.row(first).data(), std::ssize(names), batch.samples.cols}, names);
      clear_progress();
      out << (empty_cells == 0 ? columns.header + "\n" : "");
      empty_cells = std::ranges::count(columns.header, ',');
      for (const std::string& row : columns.rows) {
        out << row << '\n';
      }
    }
    if (&out == &std::cout && !out) {
      fail<FileError>("cannot write to standard output");
    }
  }

  /// Writes the header once the model is ready, with its encoder open.
  void begin_stream(std::ostream& out, const Model& model) {
    Collector(query.data.options).encoder();
    const bool quiet = std::exchange(query.flags.quiet, true);
    const Mat ones = Mat::Ones(1, model.n_features());
    const std::string header = answered(model, viewed(ones), {""}).header;
    query.flags.quiet = quiet;
    empty_cells = std::ranges::count(header, ',');
    out << header << '\n' << std::flush;
  }

  void answer_lines(std::ostream& out, const Model& model) {
    const Context context = query.flags.context();
    const RunScope scope(context);
    begin_stream(out, model);
    std::set<std::string> said;
    Index number = 0;
    Index failures = 0;
    for (std::string line; out && std::getline(std::cin, line);) {
      line.erase(line.find_last_not_of('\r') + 1);
      line.erase(0, ++number == 1 && line.starts_with("\xEF\xBB\xBF") ? 3 : 0);
      if (trimmed(line).empty()) {
        continue;
      }
      try {
        const Reading reading = read_line(line, std::to_string(number), query.data.options);
        for (const Note& note : reading.notes) {
          if (said.size() < 100 && said.insert(note.message.text()).second) {
            query.flags.say({note});
          }
        }
        write_batch(out, model, reading.data, 0);
      } catch (const Error& error) {
        ++failures;
        std::cerr << "vicinal: error on line " << number << ": "
                  << printable(worded(message_of(error))) << '\n';
        std::error_code absent;
        out << (fs::exists(line, absent) ? csv_cell(line) : std::to_string(number))
            << std::string(empty_cells, ',') << '\n';
      }
      out.flush();
    }
    if (failures > 0) {
      fail(failures, " of the lines could not be answered");
    }
  }

  void answer_files(const Model& model) {
    std::map<std::string, Message> faults;
    std::mutex mutex;
    query.data.excuse = [&](const std::string& name, const Message& fault) {
      const std::scoped_lock lock(mutex);
      faults.emplace(name, fault);
    };
    write_output(query.output, [&](std::ostream& out) {
      query.data.stream(query.flags, [&](const Dataset& batch, Index before) {
        write_batch(out, model, batch, before);
      });
      if (empty_cells == 0 && !faults.empty()) { // nothing was answered
        fail(faults.begin()->second);
      }
      for (const auto& [name, fault] : faults) {
        out << csv_cell(name) << std::string(empty_cells, ',') << '\n';
      }
    });
    if (!faults.empty()) {
      std::for_each(std::next(faults.begin()), faults.end(), [](const auto& entry) {
        std::cerr << "vicinal: " << printable(worded(entry.second)) << '\n';
      });
      fail(faults.begin()->second);
    }
  }

  void run() {
    const Model model = query.load_model(Output::predictions);
    top = std::min(top, std::ssize(model.classes()));
    if (!model.has_probabilities() && !model.classes().empty() && !model.is_inspector()) {
      query.flags.say("this model is from release 0.1, which gave it no probabilities; train it "
                      "again for a confidence\n");
    }
    if (reject) {
      std::ignore = model.rejection_threshold(*reject);
      query.flags.say(doubts_about(model, *reject));
    }
    if (query.data.paths != Labels{"-"}) {
      answer_files(model);
    } else if (query.output.empty() || query.output == "-") {
      answer_lines(std::cout, model);
    } else {
      fail<OptionError>("answers to standard input go to standard output; leave out -o");
    }
  }
};

} // namespace

void add_predict(CLI::App& app) {
  add_command<Predict>(
      app, "predict", "Classify new samples",
      "  vicinal predict faces.vicinal photo.png other.png --reject 0.05\n"
      "  camera | vicinal predict parts.vicinal -\n"
      "  vicinal predict model.vicinal queries.csv --top 3 --missing nan -o labels.csv");
}

} // namespace vicinal::cli
