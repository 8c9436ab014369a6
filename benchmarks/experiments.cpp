// What the benchmarks need of the core and no user does. It prints JSON.
//
//     vicinal_experiments corrupt SAMPLES DAMAGE SEED    the damaged samples
//     vicinal_experiments gate SAMPLES MODEL             what the gate sees of each hypothesis and
//     view
#include "base/parallel.hpp"
#include "model/front_end.hpp"
#include "tasks/classify/classifier.hpp"
#include "tools/evaluation/corrupt.hpp"

#include <iostream>

namespace vicinal {
namespace {

Json gate_inputs(const Model& model, const Mat& batch) {
  const Ensemble& ensemble = dynamic_cast<const Classifier&>(task_of(model)).ensemble;
  Json inputs;
  for (const Inference inference = ensemble(batch); const Evidence& evidence : inference.evidence) {
    for (auto [member, opinion, features, weight] : evidence.votes) {
      features.insert(evidence.features.begin(), evidence.features.end());
      Json named = Json::object();
      for (const auto& [name, values] : features) {
        named[name] = exported(values).values;
      }
      inputs.push_back(
          {evidence.rows, ensemble.members[member].weight, named, exported(opinion.values).values});
    }
  }
  return inputs;
}

Json experiment(const Labels& words) {
  Dataset data = read_dataset(words.at(2), {.labels = "none", .layout = "rows"});
  const Context context;
  const RunScope scope(context);
  if (words.at(1) == "gate") {
    return gate_inputs(Model::load(words.at(3)), mapped(data.samples));
  }
  Random random(std::stoi(words.at(4)));
  Corruption::parse(words.at(3)).apply(mapped(data.samples), Canvas::of(data), random);
  return data.samples.values;
}

} // namespace
} // namespace vicinal

// NOLINTNEXTLINE(bugprone-exception-escape): the runtime prints its message
int main(int argc, char** argv) { std::cout << vicinal::experiment({argv, argv + argc}); }
