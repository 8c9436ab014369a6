// LC-LRD's defaults, and what tuning tries instead. The values in these tables are empirical.
// After a stage's candidates come the margin by which one must win, and the least class size.
#include "methods/lclrd.hpp"

#include "methods/methods.hpp"
#include "pipeline/presets.hpp"

namespace vicinal {
namespace {

bool seeks_rare_classes(const LclrdOptions& options, const DataStats& stats) {
  constexpr Index fewest_samples = 120; // of fewer, the long shortlist would hold nearly all
  return chosen<ClassWeight>(options.class_weight) == ClassWeight::balanced &&
         stats.samples >= fewest_samples;
}

void resolve_lclrd(LclrdOptions& options, const DataStats& stats) {
  constexpr Index few_classes = 20;
  constexpr Index many_classes = 1000;
  const Index atoms = resolve_atoms(options.atoms_per_class, stats);
  // Each option takes its value from the first row that applies and has one.
  const std::vector<std::pair<bool, Settings>> presets{
      // Approximated LLC weighs its few neighbours almost equally.
      {chosen<Coder>(options.coder) == Coder::printed, with_shortlist(10, 3, 1e-3)},
      {chosen<Coder>(options.coder) == Coder::printed,
       {{"shape", "flat"}, {"power", 1.0}, {"repair_scope", "none"}, {"metric", "euclidean"}}},
      // Only a long, even shortlist reaches the few atoms of rare classes.
      {stats.is_table() && seeks_rare_classes(options, stats), with_shortlist(100, 3, 100)},
      // Any atoms can rebuild so few values, so nearness must decide.
      {stats.is_table(), with_shortlist(40, 1, 1)},
      {stats.is_table(),
       {{"power", 1.0}, {"repair_scope", "none"}, {"metric", "lda"}, {"shrinkage", 0.01}}},
      {stats.non_negative, {{"power", 0.5}}},
      // LDA has classes - 1 axes. Where that is few, SLSDA's further axes are worth their cost.
      {stats.classes <= few_classes, {{"metric", "slsda"}}},
      // With an atom per sample the codes are known from the start, so nothing alternates.
      {*options.atoms_per_class < stats.largest_class, {{"gamma", 0.03}, {"rounds", 2}}},
      {true, with_shortlist(40, 0.7, 0.03)},
      {true, with_metric("lda", 0.1)},
      {true, {{"alpha", 0.25}, {"gamma", 0.0}, {"rounds", 1}}},
      {true, {{"shape", "auto"}, {"repair_scope", "queries"}}}};
  for (const auto& [applies, defaults] : presets) {
    for (AnyOption* option : options.fields()) {
      if (applies && defaults.contains(option->key())) {
        resolve(*option, defaults.at(option->key()));
      }
    }
  }
  resolve(options.vote, *options.shape != "flat");
  // One sample a class shows no scatter to whiten, and so many classes leave no axis out.
  if (stats.largest_class == 1 && stats.classes > std::max(stats.features, many_classes)) {
    constexpr int rivals = 16; // a longer shortlist has no classmates to add
    options.metric.suggest("euclidean");
    options.n_neighbors.suggest(rivals);
  }
  limit(options.n_neighbors, atoms, "the number of atoms");
}

Search search_table(const LclrdOptions& options, const DataStats& stats) {
  // Tuning counts every sample alike, so a small gain may come at the rare classes' cost.
  const double extra_margin = seeks_rare_classes(options, stats) ? 0.02 : 0;
  Search search{{{with_metric("lda", 0.3), with_metric("slsda", 0.1), with_metric("mixed", 0.1),
                  with_metric("euclidean", 0.1)},
                 0.003 + extra_margin}};
  if (chosen<Coder>(options.coder) == Coder::shortlist) {
    search.push_back(
        {{with_shortlist(15, 3, 100), with_shortlist(40, 1, 30), with_shortlist(100, 3, 3),
          with_shortlist(40, 2, 0.3), with_shortlist(20, 1, 0.03)},
         0.001 + extra_margin});
  }
  return search;
}

Search search_lclrd(const LclrdOptions& options, const DataStats& stats) {
  if (chosen<Coder>(options.coder) == Coder::printed) {
    return {};
  }
  if (stats.is_table()) {
    return search_table(options, stats);
  }
  // Standardised columns overfit the default metric, so they are tried again with a stiffer one.
  const Settings standardised{
      {"power", 1.0}, {"scaling", "standard"}, {"metric", "lda"}, {"shrinkage", 3.0}};
  Search search{
      {grid({{"repair_scope", {"all"}}}), 0.003},
      preprocessing_stage(stats),
      {{with_metric("lda", 0.1), with_metric("lda", 1), with_metric("lda", 10),
        with_metric("slsda", 0.3), with_metric("mixed", 1), with_metric("euclidean", 0.1),
        standardised}},
      {grid({{"repair_threshold", {2.8, 4.5}}}), 0.001},
      // Clean validation data cannot show what repair is worth, so it goes only for a clear gain.
      {grid({{"repair_scope", {"none"}}}), 0.015}};
  if (chosen<Coder>(options.coder) == Coder::shortlist) {
    search.push_back({{with_shortlist(15, 1.5, 0.003), with_shortlist(20, 0.5, 0.3),
                       with_shortlist(30, 1.5, 0.03), with_shortlist(60, 3, 0.3),
                       with_shortlist(100, 1, 0.003), with_shortlist(100, 2, 0.05)}});
  }
  constexpr Index affordable_atoms = 2500; // `all` codes each query over every one
  const bool may_use_all = options.coder.is_set()
                               ? chosen<Coder>(options.coder) == Coder::all
                               : !options.n_neighbors.is_set() && !options.locality.is_set() &&
                                     stats.samples <= affordable_atoms;
  if (may_use_all) {
    search.push_back({grid({{"coder", {"all"}}, {"sigma", {1.0, 3.0}}}), 0.002});
  }
  search.push_back({grid({{"alpha", {0.0, 0.5}}}), 0.003});
  // A strong low rank pays where training samples are damaged or mislabelled, if a class has enough
  // to show it.
  search.push_back({grid({{"alpha", {1.0}}}), 0.02, 8});
  // The defaults suit most embeddings, and one fold of many samples shows whether they suit these.
  constexpr Index many_samples = 1000;
  if (!stats.non_negative && stats.samples >= many_samples) {
    search.insert(search.begin(), {.candidates = {with_metric("mixed", 1),
                                                  with_shortlist(100, 1, 0.003),
                                                  standardised,
                                                  {{"repair_scope", "all"}}},
                                   .margin = 0.005,
                                   .scouts = true});
  }
  return search;
}

} // namespace

Method lclrd_method() {
  return make_method<LclrdOptions>({.summary = "locality-constrained low-rank dictionary learning",
                                    .resolve_defaults = resolve_lclrd,
                                    .search = search_lclrd,
                                    .learn = learn_lclrd,
                                    .make_predictor = lclrd_predictor,
                                    .enroll = enroll_lclrd});
}

} // namespace vicinal
