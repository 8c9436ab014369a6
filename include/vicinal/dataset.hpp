#pragma once

#include "vicinal/limits.hpp"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace vicinal {

using Labels = std::vector<std::string>;

/// A picture is a row of values: top to bottom, left to right, a pixel's channels together.
struct ImageShape {
  Index height = 0;
  Index width = 0;
  Index channels = 1;

  [[nodiscard]] Index size() const { return height * width * channels; }
  bool operator==(const ImageShape&) const = default;
};

/// The part of each picture that a model looks at.
struct Region {
  /// In the pixels of a training `picture`. Right and bottom lie just past it.
  Index left = 0;
  Index top = 0;
  Index right = 0;
  Index bottom = 0;
  ImageShape picture = {};
  /// Run lengths over a sample's pixels: how many lie outside the mask, then inside, and so on in
  /// turn. Empty if there is no mask.
  std::vector<Index> mask = {};

  [[nodiscard]] ImageShape size() const { return {bottom - top, right - left}; }
  /// This box, scaled to a picture of another size.
  [[nodiscard]] Region in(const ImageShape& other) const {
    const auto across = [&](Index x, Index up) { return (x * other.width + up) / picture.width; };
    const auto down = [&](Index y, Index up) { return (y * other.height + up) / picture.height; };
    return {across(left, 0), down(top, 0), across(right, picture.width - 1),
            down(bottom, picture.height - 1), other};
  }
};

/// A pretrained network that turns pictures into embeddings.
struct EncoderInfo {
  /// "dinov2-small", or the name of the user's file. It is only ever shown.
  std::string name;
  /// The hash of the weights, in hexadecimal.
  std::string sha256;
  /// The encoder takes pictures of this size, as values from 0 to 1, less `mean` and over
  /// `deviation`.
  ImageShape input;
  std::array<float, 3> mean;
  std::array<float, 3> deviation;
  Index features = 0;
  /// Unless they are 0, the features are those of a grid of patches: so many across, and down.
  Index patches = 0;
  Index patch_lines = 0;
  /// The `input` is cut into pieces of this size, and the network takes one at a time.
  ImageShape tile = input;
  /// Which of the network's outputs counts, and whether its first token stands for the picture.
  Index output = 0;
  bool has_class_token = true;
  /// For dinov2-small: how many layers are run, and the bits of the numbers that they multiply.
  int layers = 12;
  int precision = 32;
};

/// The units of spectra. What is not known is empty.
struct Units {
  /// "absorbance", "transmittance", "reflectance" or "Kubelka-Munk".
  std::string values = {};
  /// The axis's unit, such as "cm-1", "um", "nm" or "Raman shift".
  std::string axis = {};
  /// The value where nothing absorbs: 0 under peaks, and 1 or 100 over dips.
  std::optional<double> background = {};
};

/// A table's column that is a feature. Its gaps are NaN.
struct Column {
  /// Empty for numbers. Otherwise a value is its place in this list, or -1 for any other text.
  Labels categories = {};
  /// What was taken off each number, because 32 bits could not hold all its digits.
  double offset = 0;
  /// How its cells write numbers: "1.234,5 kg" has a decimal comma, grouped digits and a unit.
  char decimal = '.';
  bool grouped = false;
  std::string unit = {};
  /// Whether it had words among its numbers, such as "<0.5". Those count as gaps.
  bool has_words = false;
  /// A number such as -9999 that stands for a gap in a table, or 0.
  double gap_code = 0;

  bool operator==(const Column&) const = default;
};

/// What the values stand for. A model keeps it, so that queries are read like its training data.
struct Schema {
  /// Empty unless the columns have names.
  std::vector<std::string> feature_names = {};
  std::optional<ImageShape> image = {};
  /// Whether pictures of another size are resized to `image`.
  bool resized = false;
  /// The labels' type in Python: "str", "int", "float" or "bool". If empty, their text decides.
  std::string label_type = {};
  /// Whether pictures are turned by their orientation tag, as release 0.1 did not.
  bool upright = true;
  /// Whether stuck pixels are filled before a picture is resized.
  bool mended = false;
  /// The encoder whose embedding ends each row, after the `image` if there is one.
  std::optional<EncoderInfo> encoder = {};
  /// For signals, where each feature lies, such as its wavenumber. It only rises, or only falls.
  std::vector<double> axis = {};
  Units units = {};
  /// Whether picture files of real numbers from 0 to 1 are scaled to 255.
  bool scales_shares = false;
  /// The channels of signals without an axis, which are resampled to one length; else 0. A row
  /// holds one channel after another.
  Index channels = 0;
  /// The sheet, or the column or block of files of spectra, if the user chose one.
  std::string variable = {};
  /// The parts of the axis that the user chose, if any, and the axis before they were cut out.
  std::string range = {};
  std::vector<double> whole_axis = {};
  /// A table's columns, one for each feature. With them, samples may have categories and gaps.
  std::vector<Column> columns = {};
  /// A letter for each column that the table had: f for a feature, t for the target, else -.
  std::string source_columns = {};
  /// What the data calls the thing to learn, if it names it.
  std::string target = {};
  /// The value of white in the samples, and in the pictures of over 8 bits that they came from.
  /// Either is 0 where it is not known.
  double white = 0;
  double deep_white = 0;
  /// The names of several quantities to learn, in place of the `target`.
  Labels targets = {};
  /// If it is set, the `image` shows only this part of a picture.
  std::optional<Region> region = {};
  /// For recordings: their points a second, and the windows that they are cut into, where known.
  double rate = 0;
  Index window = 0;
  Index hop = 0;
  /// Unless it is 0, a sample holds a recording's power spectra, from frames of so many points.
  Index frame = 0;
  /// The names of a recording's channels, if its file had them.
  Labels channel_names = {};
  /// The points of the shortest recording that a spectrum stands for.
  Index shortest = 0;

  [[nodiscard]] Index most_features() const {
    return image || encoder ? limits::picture_values : limits::features;
  }
  /// Whether it could be that of samples with so many features.
  [[nodiscard]] bool describes(Index features) const {
    const Index embedding = encoder ? encoder->features : 0;
    return (image ? image->size() + embedding == features : !encoder || embedding == features) &&
           (feature_names.empty() || std::ssize(feature_names) == features) &&
           (columns.empty() || (std::ssize(columns) == features && !image && axis.empty())) &&
           (axis.empty() || (std::ssize(axis) == features && !image)) &&
           (channels == 0 || (channels > 0 && features % channels == 0));
  }
};

/// Where on a map a spectrum was taken: in the file's units, or in pixels from 0.
struct Place {
  double x;
  double y;
};

/// Rows to train on and rows to test on, counted from 0.
struct Split {
  std::vector<Index> train;
  std::vector<Index> test;
};

/// Borrowed samples with their labels, which unsupervised methods can do without.
struct TrainingSet {
  MatrixView samples;
  Labels labels = {};
  Schema schema = {};
  /// For each sample, if given, its specimen or shoot. No fold separates those of one.
  Labels groups = {};
  /// What `Model::matches` calls the samples; by default their numbers from 1.
  Labels names = {};
  /// The label that marks a sample without one, as an empty label always does. If it is set, a fit
  /// infers their classes and learns from them. Otherwise they are left out.
  std::optional<std::string> unlabelled = {};
  /// What a fit's notes may call the samples too. They never enter a model.
  Labels ids = {};
};

/// The contents of a file or folder.
struct Dataset {
  Matrix samples;
  /// Empty if the data has none.
  Labels labels;
  /// The samples' file names; empty if they are the rows of one file.
  std::vector<std::string> names;
  Schema schema;
  /// The split that the file holds.
  std::optional<Split> split;
  /// How the file was understood, and what was skipped.
  std::vector<std::string> notes;
  /// Empty unless `ReadOptions::groups` asks for them, or the data's ids show replicates.
  Labels groups = {};

  /// Whether the names are from a column that the model leaves out, such as patients' ids. They may
  /// name a row in an output, and never enter a model.
  bool has_private_names = false;
  /// Empty unless some samples are of a map. Those of the others are NaN.
  std::vector<Place> places = {};
  /// Empty unless the samples are pictures: each one's own size, before it was scaled.
  std::vector<ImageShape> sizes = {};
  /// Whether the labels were read as numbers to learn, for the method regress.
  bool quantities = false;
  /// For windows, the point of its recording at which each starts, from 0.
  std::vector<Index> starts = {};

  operator TrainingSet() const {
    return {samples,
            labels,
            schema,
            groups,
            has_private_names ? Labels() : names,
            {},
            has_private_names ? names : Labels()};
  }
};

} // namespace vicinal
