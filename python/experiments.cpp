// What the benchmarks need to fit the gate. None of it is public.
#include "base/parallel.hpp"
#include "tools/evaluation/corrupt.hpp"
#include "model/front_end.hpp"
#include "pipeline/pipeline.hpp"
#include "shared.hpp"

namespace vicinal::python {
namespace {

/// For each hypothesis and view: its rows, weight, features and scores.
nb::list gate_inputs(const Model& model, const Samples& batch) {
  if (view(batch).cols != model.n_features()) {
    throw nb::value_error("the batch does not suit the model");
  }
  const Context context;
  const RunScope scope(context);
  nb::list inputs;
  for (const Evidence& evidence : pipeline_of(model).infer(mapped(view(batch))).evidence) {
    for (auto [weight, features, prediction] : evidence.views) {
      features.insert(evidence.features.begin(), evidence.features.end());
      nb::dict named;
      for (const auto& [name, values] : features) {
        named[name.c_str()] = to_numpy(exported(values));
      }
      inputs.append(
          nb::make_tuple(evidence.rows, weight, named, to_numpy(exported(prediction.scores))));
    }
  }
  return inputs;
}

auto corrupted(const Samples& samples, const std::string& damage, int seed) {
  Dataset data{exported(mapped(view(samples))), {}, {}, {}, {}, {}};
  Random random(seed);
  Corruption::parse(damage).apply(mapped(data.samples), Canvas::of(data), random);
  return to_numpy(std::move(data.samples));
}

} // namespace

void bind_experiments(nb::module_& module) {
  module.def("gate_inputs", gate_inputs);
  module.def("corrupted", corrupted);
}

} // namespace vicinal::python
