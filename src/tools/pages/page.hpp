#pragma once

#include "numeric/matrix.hpp"
#include "pipeline/json.hpp"

namespace vicinal {

/// A page that stands alone. Its script draws the `figures`, which hold all of the users' text.
/// It may load nothing, but what a further `policy` allows.
std::string html_page(std::string_view body, std::string_view script, const Json& figures,
                      std::string_view policy = {});

/// A sample's file name or id, or else its row.
std::string shown_name(const Dataset& data, Index row);

std::string html_inspection(const Model& model, const Dataset& data, const std::string& title,
                            const Context& context);

/// The "faults" that an inspector finds in that row, in a sample of that "width" and "height".
Json faults_to_draw(const Model& model, const Dataset& data, Index row);

/// For each sample, whether the model has learned from it.
std::vector<bool> learned_from(const Model& model, MatrixView samples);

/// A page on which to label those rows of the data, which have those names. It saves a `table` of
/// that name, with the `earlier` names and labels too.
std::string html_suggestions(const Dataset& data, const Indices& rows, const Labels& names,
                             const std::string& table,
                             const std::vector<std::array<std::string, 2>>& earlier);

} // namespace vicinal
