#pragma once

#include "vicinal/model.hpp"

namespace vicinal {

/// One HTML page, with nothing to fetch, on how the model does on the data. Labels are optional.
std::string html_report(const Model& model, const Dataset& data, const std::string& title,
                        const Context& context);

/// A page on how the model does on its left-out training samples. A regressor's may show new `data`
/// too.
std::string html_validation(const Model& model, const Dataset* data, const std::string& title,
                            const Context& context);

/// Whether a file starts as such a page does.
bool is_report(std::string_view start);

} // namespace vicinal
