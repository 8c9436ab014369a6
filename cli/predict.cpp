#include "base/fail.hpp"
#include "commands.hpp"
#include "system/write.hpp"

#include <fmt/format.h>

namespace vicinal::cli {
namespace {

struct Predict {
  QueryFlags query;
  Index top = 1;
  Index matches = 0;
  std::optional<double> reject;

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
  }

  [[nodiscard]] std::string header(const Model& model, Index hits) const {
    std::string text = "sample";
    for (Index rank = 1; rank <= top; ++rank) {
      text += fmt::format(
          fmt::runtime(model.has_probabilities() ? ",label{0},confidence{0}" : ",label{0}"),
          rank > 1 ? fmt::format("_{}", rank) : "");
    }
    text += reject ? ",familiarity" : "";
    for (Index rank = 1; rank <= hits; ++rank) {
      text += fmt::format(",match{0},match_label{0},similarity{0}",
                          rank > 1 ? fmt::format("_{}", rank) : "");
    }
    return text + "\n";
  }

  /// Of the batch's rows from `first` on. Returns how many: few enough for all their scores to be
  /// held.
  Index write_rows(std::ostream& out, const Model& model, const Dataset& batch, Index before,
                   Index first) const {
    const Context context = query.flags.context();
    const Index most = (Index{1} << 24) / std::max<Index>(std::ssize(model.classes()), 1);
    const MatrixView given{batch.samples.row(first).data(),
                           std::min(most, batch.samples.rows - first), batch.samples.cols};
    const Matrix filled =
        query.data.options.missing ? model.fill_missing(given, context) : Matrix{};
    const MatrixView samples = filled.rows > 0 ? MatrixView(filled) : given;
    const Assessment found =
        reject ? model.assess(samples, context)
               : Assessment{model.has_probabilities() ? model.probabilities(samples, context)
                                                      : model.scores(samples, context),
                            {}};
    const float threshold = reject ? model.rejection_threshold(*reject) : 0;
    const char* unknown =
        std::ranges::count(model.classes(), "unknown") > 0 ? "(unknown)" : "unknown";
    const auto hits = matches > 0 ? model.matches(samples, matches, context)
                                  : std::vector<std::vector<Match>>(samples.rows);
    const auto name_of = [&](Index i) { return sample_name(batch, first + i, before); };
    if (!query.flags.quiet) {
      query.flags.say(mixture_notes(model, samples, name_of, context));
    }
    clear_progress();
    out << (before + first == 0 ? header(model, std::ssize(hits.front())) : "");
    for (Index i = 0; i < samples.rows; ++i) {
      Indices order = all_indices(found.probabilities.cols);
      std::ranges::partial_sort(order, order.begin() + top, {},
                                [&](Index c) { return std::pair(-found.probabilities(i, c), c); });
      out << csv_cell(name_of(i));
      for (const Index c : std::span(order).first(top)) {
        if (reject && c == order.front() && found.familiarity[i] < threshold) {
          out << ',' << unknown << ',';
        } else {
          out << ',' << csv_cell(model.classes()[c])
              << (model.has_probabilities() ? fmt::format(",{:.4f}", found.probabilities(i, c))
                                            : "");
        }
      }
      out << (reject ? fmt::format(",{:.4f}", found.familiarity[i]) : "");
      for (const Match& hit : hits[i]) {
        out << fmt::format(",{},{},{:.4f}", csv_cell(hit.name), csv_cell(hit.label),
                           hit.similarity);
      }
      out << '\n';
    }
    return samples.rows;
  }

  void run() {
    const Model model = query.load_model(Output::predictions);
    top = std::min(top, std::ssize(model.classes()));
    if (!model.has_probabilities() && !model.classes().empty()) {
      query.flags.say("this model is from release 0.1, which gave it no probabilities; train it "
                      "again for a confidence\n");
    }
    if (reject) {
      std::ignore = model.rejection_threshold(*reject);
      query.flags.say(doubts_about(model, *reject));
    }
    write_output(query.output, [&](std::ostream& out) {
      query.data.stream(query.flags, [&](const Dataset& batch, Index before) {
        for (Index first = 0; first < batch.samples.rows;) {
          first += write_rows(out, model, batch, before, first);
        }
        if (&out == &std::cout && !out) {
          fail<FileError>("cannot write to standard output");
        }
      });
    });
  }
};

} // namespace

void add_predict(CLI::App& app) {
  add_command<Predict>(
      app, "predict", "Classify new samples",
      "  vicinal predict faces.vicinal photo.png other.png --reject 0.05\n"
      "  vicinal predict model.vicinal queries.csv --top 3 --missing nan -o labels.csv");
}

} // namespace vicinal::cli
