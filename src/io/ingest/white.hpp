#pragma once

#include "io/ingest/collector.hpp"

// Brings pictures of every depth to one scale, which is decided once for a data set. Files come to
// 0–255, and training arrays stay as they are. Queries come to the scale of their model.
namespace vicinal {

/// The white of real numbers whose greatest is `top`: 1 for shares, or else that of 8 to 16 bits.
double white_of_values(double top);

/// Settles the schema's white by a few of the pictures, unless a model or earlier pictures have.
void settle_white(Collector& collector, const std::vector<Picture>& some, bool are_files);

/// What to multiply a picture by, once `conform` has made a row of it.
float gain_of(const Schema& schema, const Picture& picture, bool is_file);

/// Settles the scale of a stack of pictures, and returns its gain.
float array_gain(Collector& collector, const Array& stack);

} // namespace vicinal
