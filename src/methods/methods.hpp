#pragma once

#include "methods/atoms.hpp"

namespace vicinal {

const std::vector<Method>& all_methods();
const Method& find_method(const std::string& name);

Method lclrd_method();
Method llc_method();
Method knn_method();
Method svm_method();
std::vector<Method> autoencoder_methods();
std::vector<Method> projection_methods();
std::vector<Method> embedding_methods();
std::vector<Method> ksvd_methods();
std::vector<Method> regression_methods();
std::vector<Method> dictionary_learners();

/// A recipe's `make_predictor`, for a predictor that is constructed from the same three arguments.
template <class Kind>
constexpr auto predictor_of = [](const auto& options, const DataStats& stats,
                                 const State& state) -> std::unique_ptr<Predictor> {
  return std::make_unique<Kind>(options, stats, state);
};

} // namespace vicinal
