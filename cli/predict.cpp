#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "commands.hpp"
#include "fault_folder.hpp"
#include "io/formats/text.hpp"
#include "maps.hpp"
#include "stream.hpp"
#include "tasks/inspect/inspector.hpp"
#include "tools/output/write.hpp"

#include <fmt/format.h>
#include <mutex>

namespace vicinal::cli {
namespace {

/// The header's cells and each sample's, with a comma before each.
struct Columns {
  void add(const AnswerColumn& column) {
    header += "," + csv_cell(column.name);
    for (std::size_t i = 0; const std::string& cell : column.cells) {
      rows[i++] += "," + (column.is_text ? csv_cell(cell) : cell);
    }
  }

  std::string header = "sample";
  Labels rows;
  Indices winners = {};
};

void add_matches(Columns& columns, const std::vector<std::vector<Match>>& hits) {
  for (std::size_t rank = 0; rank < hits.front().size(); ++rank) {
    columns.header += fmt::format(",match{0},match_label{0},similarity{0}",
                                  rank > 0 ? concat("_", rank + 1) : "");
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
  std::optional<double> coverage;
  bool ignored = false;
  std::string faults_path;
  std::optional<FaultFolder> fault_folder;
  bool has_warned = false;
  /// Once it has been written.
  std::string header;

  [[nodiscard]] bool is_streaming() const { return query.data.paths == Labels{"-"}; }
  /// The line of a sample that could not be read.
  [[nodiscard]] std::string unanswered(const std::string& name) const {
    const std::size_t cells = split_line(header, ',').cells.size();
    return csv_cell(name) + std::string(std::max<std::size_t>(cells, 1) - 1, ',') + '\n';
  }

  void add_to(CLI::App& command) {
    query.add_to(command, "The CSV file to write (standard output), or a .png picture of a map");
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
    command
        .add_option("--coverage", coverage,
                    "The share of true values that a regressor's intervals hold (0.9)")
        ->type_name("SHARE");
    command.add_flag("--ignored", ignored,
                     "Also give the share of each sample that is taken for damage");
    command
        .add_option(
            "--faults", faults_path,
            "Write an inspector's faulty regions there: a table, and a mask for each picture")
        ->type_name("FOLDER")
        ->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; });
  }

  /// No rows, unless something is to be filled in.
  [[nodiscard]] Matrix imputed(const Model& model, MatrixView given) const {
    return query.data.options.missing ? model.fill_missing(given, query.flags.context()) : Matrix{};
  }

  Answers asked(const Model& model, MatrixView samples, const Question& question) {
    Answers found = answers(model, samples, question, query.flags.context());
    if (found.mismatch && !query.flags.quiet && !std::exchange(has_warned, true)) {
      query.flags.warn(found.mismatch);
    }
    return found;
  }

  Columns answered(const Model& model, MatrixView given, const Labels& names, bool remarks = true) {
    const Context context = query.flags.context();
    const Matrix filled = imputed(model, given);
    const MatrixView samples = filled.rows > 0 ? MatrixView(filled) : given;
    Columns columns;
    std::ranges::transform(names, std::back_inserter(columns.rows), csv_cell);
    Question question{.reject = reject, .top = top, .coverage = coverage};
    if (remarks && !query.flags.quiet) {
      question.name_of = [&](Index i) { return names[i]; };
    }
    const Answers found = asked(model, samples, question);
    for (const AnswerColumn& column : task_of(model).columns(found, question)) {
      columns.add(column);
    }
    columns.winners = found.winners();
    query.flags.warn(found.remark);
    if (ignored) {
      const std::vector<float> shares = model.ignored(samples, context);
      columns.add(AnswerColumn::of("ignored", Row::Map(shares.data(), samples.rows)));
    }
    if (matches > 0) {
      add_matches(columns, model.matches(samples, matches, context));
    }
    return columns;
  }

  void write_batch(std::ostream& out, const Model& model, const Dataset& batch, Index before) {
    Labels names;
    for (Index i = 0; i < batch.samples.rows; ++i) {
      names.push_back(sample_name(batch, i, before));
    }
    Columns columns = answered(model, batch.samples, names, batch.places.empty());
    if (fault_folder) { // first, so that a stream's client finds them once it has its answer
      Indices faulty = all_indices(batch.samples.rows);
      std::erase_if(faulty, [&](Index i) { return columns.winners[i] != Inspector::faulty; });
      fault_folder->add(batch, names, faulty, query.flags.context());
    }
    if (window_of(query.data.options) > 0) {
      columns.header += ",start";
      for (std::size_t i = 0; i < columns.rows.size(); ++i) {
        columns.rows[i] += concat(",", batch.starts.empty() ? 0 : batch.starts[i]);
      }
    }
    if (header.empty() ? !batch.places.empty() : header.ends_with(",x,y")) {
      columns.header += ",x,y";
      for (Index i = 0; std::string & row : columns.rows) {
        row += place_cells(batch, i++);
      }
    }
    clear_progress();
    out << (header.empty() ? columns.header + "\n" : "");
    header = columns.header;
    for (std::string& row : columns.rows) {
      if (is_streaming()) { // its client counts lines
        std::ranges::replace_if(row, [](char c) { return c == '\n' || c == '\r'; }, ' ');
      }
      out << row << '\n';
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
    header = answered(model, viewed(ones), {""}).header +
             (window_of(query.data.options) > 0 ? ",start" : "");
    query.flags.quiet = quiet;
    out << header << '\n' << std::flush;
  }

  void answer_lines(std::ostream& out, const Model& model) {
    const Context context = query.flags.context();
    const RunScope scope(context);
    begin_stream(out, model);
    std::set<std::string> said;
    Index number = 0;
    Index failures = 0;
    for (std::optional<std::string> next; out && (next = next_line());) {
      std::string& line = *next;
      line.erase(0, ++number == 1 && line.starts_with("\xEF\xBB\xBF") ? 3 : 0);
      if (trimmed(line).empty()) {
        out << unanswered(std::to_string(number)) << std::flush;
        continue;
      }
      try {
        const Reading reading = read_line(line, number, query.data.options);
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
        out << unanswered(fs::exists(line, absent) ? printable(line) : std::to_string(number));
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
      if (header.empty() && !faults.empty()) { // nothing was answered
        fail(faults.begin()->second);
      }
      for (const auto& [name, fault] : faults) {
        out << unanswered(name);
      }
    });
    if (!faults.empty()) {
      std::for_each(std::next(faults.begin()), faults.end(), [](const auto& entry) {
        std::cerr << "vicinal: " << printable(worded(entry.second)) << '\n';
      });
      fail(faults.begin()->second);
    }
  }

  void draw_map(const Model& model) {
    if (top > 1 || matches > 0 || ignored || fault_folder) {
      fail<OptionError>("a picture shows only each place's class; leave out --top, --matches, "
                        "--ignored and --faults");
    }
    if (!model.targets().empty()) {
      fail<OptionError>(
          "a picture shows classes, and this model gives numbers; end the output's name in .csv");
    }
    MapPicture picture;
    query.data.stream(query.flags, [&](const Dataset& batch, Index /*before*/) {
      const Index first = picture.add_places(batch);
      const Matrix filled = imputed(model, batch.samples);
      const Answers found = asked(model, filled.rows > 0 ? filled : batch.samples,
                                  {.reject = reject, .rates = false});
      for (Index i = 0; i < batch.samples.rows; ++i) {
        picture.add_share(first + i,
                          found.unknown[i] || std::ranges::binary_search(found.blank, i)
                              ? std::ssize(model.classes())
                              : found.ranked(i, 0),
                          1);
      }
    });
    write_output(query.output,
                 [&](std::ostream& out) { out << picture.of_classes(model.classes()); });
  }

  void run() {
    const bool as_picture = is_picture_name(query.output);
    const Model model = query.load_model(as_picture ? Output::map : Output::predictions);
    if (!model.has_probabilities() && task_of(model).info.names_classes &&
        method_info(model.method()).needs_labels) {
      query.flags.say("this model is from release 0.1, which gave it no probabilities; train it "
                      "again for a confidence\n");
    }
    if (reject) {
      std::ignore = model.rejection_threshold(*reject);
      query.flags.warn(rate_warning(task_of(model), *reject));
    }
    if (!faults_path.empty()) {
      fault_folder.emplace(faults_path, model, query.data.paths, is_streaming());
    }
    if (!is_streaming()) {
      as_picture ? draw_map(model) : answer_files(model);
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
      app, "predict", "Give the class, value or verdict of new samples",
      "  vicinal predict faces.vicinal photo.png other.png --reject 0.05\n"
      "  vicinal predict minerals.vicinal cube.hdr -o classes.png\n"
      "  camera | vicinal predict parts.vicinal - --faults found/\n"
      "  vicinal predict model.vicinal queries.csv --top 3 --missing nan -o labels.csv");
}

} // namespace vicinal::cli
