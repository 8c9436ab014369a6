// Gathers the figures that inspection.js draws.
#include "base/parallel.hpp"
#include "model/front_end.hpp"
#include "tasks/inspect/inspector.hpp"
#include "tools/pages/page.hpp"
#include "tools/pages/thumbnails.hpp"

#include <set>

namespace vicinal {
namespace {

/// With its mask as runs of pixels: [x, y, length] for each.
Json as_runs(const Fault& fault) {
  Json runs = Json::array();
  const Index width = fault.right - fault.left;
  for (Index k = 0, length = 0; k < std::ssize(fault.mask); ++k) {
    length = fault.mask[k] ? length + 1 : 0;
    if (length > 0 && ((k + 1) % width == 0 || !fault.mask[k + 1])) {
      runs.push_back({fault.left + k % width + 1 - length, fault.top + k / width, length});
      length = 0;
    }
  }
  return {{"runs", runs},
          {"from", fault.from},
          {"to", fault.to},
          {"area", fault.area},
          {"points", {fault.left, fault.right - 1}}};
}

/// The mistakes first; then, in turn, the worst and those that the threshold is nearest to.
Indices rows_to_show(const Row& scores, float threshold, const Labels& verdicts) {
  constexpr std::size_t most_shown = 150;
  Indices worst = all_indices(scores.size());
  Indices nearest = worst;
  std::ranges::stable_sort(worst, {}, [&](Index i) { return scores[i]; });
  std::ranges::stable_sort(nearest, {}, [&](Index i) { return std::abs(scores[i] - threshold); });
  std::set<Index> rows;
  const auto offer = [&](Index i) {
    std::ignore = rows.size() < most_shown && rows.insert(i).second;
  };
  for (const Index i : worst) {
    if (verdicts[i] == (scores[i] < threshold ? "good" : "faulty")) {
      offer(i);
    }
  }
  for (std::size_t k = 0; k < worst.size(); ++k) {
    offer(worst[k]);
    offer(nearest[k]);
  }
  return {rows.begin(), rows.end()};
}

} // namespace

Json faults_to_draw(const Model& model, const Dataset& data, Index row) {
  constexpr std::size_t most_outlined = 20;
  const Inspector& inspector = inspector_in(model);
  const ImageShape size = data.sizes.empty() ? inspector.usual_size() : data.sizes[row];
  const Mat sample = mapped(MatrixView(data.samples)).row(row);
  std::vector<Fault> faults = inspector.located(viewed(sample), {size}).front().regions;
  faults.resize(std::min(faults.size(), most_outlined));
  Json found{{"width", size.width},
             {"height", size.height},
             {"lines", std::max<Index>(model.schema().channels, 1)},
             {"faults", Json::array()}};
  std::ranges::transform(faults, std::back_inserter(found["faults"]), as_runs);
  return found;
}

std::string html_inspection(const Model& model, const Dataset& data, const std::string& title,
                            const Context& context) {
  const Inspector& inspector = inspector_in(model);
  const Row scores = answers(model, data.samples, {}, context).familiarity;
  const RunScope scope(context);
  std::vector<Note> notes;
  const Labels verdicts =
      data.labels.empty() ? Labels(scores.size()) : inspector.understood(data, notes);
  const Thumbnails thumbnails(data, inspector.kind->picture());
  std::vector<Json> samples;
  samples.reserve(scores.size());
  for (Index i = 0; i < scores.size(); ++i) {
    samples.push_back(
        {{"name", shown_name(data, i)}, {"score", scores[i]}, {"truth", verdicts[i]}});
  }
  const Indices rows = rows_to_show(scores, inspector.threshold(), verdicts);
  parallel_for(std::ssize(rows), [&](Index k) {
    samples[rows[k]]["view"] = thumbnails.sharp(data, rows[k]);
    samples[rows[k]].update(faults_to_draw(model, data, rows[k]));
  });
  const Row& expected = inspector.good_scores();
  return html_page("",
#include "inspection.js.inc"
                   , {{"title", title},
                      {"look", thumbnails.description},
                      {"threshold", inspector.threshold()},
                      {"expected", std::vector(expected.begin(), expected.end())},
                      {"samples", samples}});
}

} // namespace vicinal
