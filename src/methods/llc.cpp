// Plain LLC is LC-LRD without its low rank, its repair and its metric.
#include "methods/lclrd.hpp"
#include "methods/methods.hpp"
#include "vicinal/baselines.hpp"

namespace vicinal {
namespace {

LclrdOptions as_lclrd(LlcOptions options) {
  const Settings plain{
      {"repair_scope", "none"}, {"alpha", 0}, {"gamma", 0}, {"rounds", 0}, {"metric", "euclidean"}};
  LclrdOptions general;
  apply_choices({plain}, general.fields(), LlcOptions::method);
  for (const AnyOption* own : options.fields()) {
    const Fields fields = general.fields();
    **std::ranges::find(fields, own->key(), &AnyOption::key) = *own;
  }
  return general;
}

} // namespace

Method llc_method() {
  return make_method<LlcOptions>(
      {.summary = "locality-constrained linear coding",
       .resolve_defaults =
           [](LlcOptions& options, const DataStats& stats) {
             limit(options.n_neighbors, resolve_atoms(options.atoms_per_class, stats),
                   "the number of atoms");
           },
       .stages = {{grid({{"n_neighbors", {5, 30, 100}}, {"locality", {0.003, 0.1}}})}},
       .learn = [](const LlcOptions& options,
                   Training& training) { return learn_lclrd(as_lclrd(options), training); },
       .make_predictor =
           [](const LlcOptions& options, const DataStats& stats, const State& state) {
             return lclrd_predictor(as_lclrd(options), stats, state);
           },
       .enroll =
           [](LlcOptions& options, const State& earlier, Training& training,
              const Indices& renumbering) {
             LclrdOptions general = as_lclrd(options);
             State state = enroll_lclrd(general, earlier, training, renumbering);
             options.atoms_per_class = *general.atoms_per_class;
             return state;
           }});
}

} // namespace vicinal
