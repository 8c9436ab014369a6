// Gathers the figures that inspection.js draws.
#include "model/front_end.hpp"
#include "tools/pages/page.hpp"
#include "tools/pages/thumbnails.hpp"

namespace vicinal {

std::string html_inspection(const Model& model, const Dataset& data, const std::string& title,
                            const Context& context) {
  constexpr std::size_t most_shown = 200;
  Inspection found = model.inspect(data.samples, context);
  const Thumbnails thumbnails(data, task_of(model).kind->picture(), 200);
  Json figures{{"title", title},
               {"look", thumbnails.description},
               {"threshold", found.threshold},
               {"grid", {{"width", found.grid.width}, {"height", found.grid.height}}},
               {"faults", Json::array()},
               {"missed", Json::array()}};
  std::vector<Note> notes;
  const Labels verdicts = make_task(model.method())->understood(data, notes);
  Indices rows = all_indices(data.samples.rows);
  std::ranges::stable_sort(rows, {}, [&](Index i) { return found.scores[i]; });
  const float alarm = 1 / found.threshold - 1; // in deviations
  for (const Index i : rows) {
    const bool is_faulty = !data.labels.empty() && verdicts[i] == "faulty";
    figures["scores"].push_back({found.scores[i], data.labels.empty() ? "no label"
                                                  : is_faulty         ? "faulty"
                                                                      : "good"});
    Json& shown = figures[found.scores[i] < found.threshold ? "faults" : "missed"];
    if ((is_faulty || found.scores[i] < found.threshold) && shown.size() < most_shown) {
      const Row errors = mapped(found.errors).row(i);
      const float full = std::max(errors.maxCoeff(), alarm);
      shown.push_back(
          {std::ssize(data.names) == data.samples.rows ? data.names[i] : concat("row ", i + 1),
           found.scores[i], thumbnails.sample(mapped(MatrixView(data.samples)).row(i)),
           hexadecimal(2 * errors.array() / full - 0.9F)});
    }
  }
  return html_page("",
#include "inspection.js.inc"
                   , figures);
}

} // namespace vicinal
