#pragma once

#include "vicinal/model.hpp"

#include <cstdint>
#include <filesystem>

namespace vicinal {

/// Settles what a file leaves open. Most fields have a flag of the same name in the command.
struct ReadOptions {
  /// The variable or sheet that holds the samples, or a spectrum's column or block.
  std::string variable = {};
  /// A second file with what to learn, a variable or column as for `target`, or "none".
  std::string labels = {};
  /// "rows" or "columns": where the samples lie in a matrix or table.
  std::string layout = {};

  /// Columns of a table to leave out, by name or number from 1.
  std::vector<std::string> drop = {};
  /// Leave out the samples that lack a value, or an entry in the file of `labels`.
  bool skip_incomplete = false;
  /// "yes" or "no": whether a table has a header.
  std::string header = {};
  /// Read this value, NaNs and empty cells as NaN, for `Model::fill_missing`.
  std::optional<double> missing = {};

  /// The size to scale pictures to. Its channels are ignored.
  std::optional<ImageShape> resize = {};
  /// Keep red, green and blue, and do not convert to grey.
  bool colour = false;
  /// Shell patterns of file or folder names to leave out.
  std::vector<std::string> exclude = {};
  /// A regular expression whose first group finds the label in a picture's file name.
  std::string label_pattern = {};

  /// What queries must match: a model's `n_features()` and `schema()`.
  struct Expected {
    Index features;
    Schema schema;
    /// The model's, which help to tell which folders are classes.
    Labels classes = {};
    /// Keeps its encoder open from one reading to the next.
    std::optional<Model> model = {};
    /// Whether a table's new categories are added to the schema, for `Model::enroll` to learn.
    bool adds_categories = false;
  };
  std::optional<Expected> expected = {};

  /// How many levels of folders name a class; by default the first at which there are several.
  int label_depth = 0;
  /// Read pictures for a fit that knows them as such, as lclrd does. Large colour ones are shrunk
  /// and stay in colour, stuck pixels are filled first, and an encoder's embedding joins the
  /// pixels.
  bool photographs = false;

  /// "dinov2-small", a folder that holds its weights, or an ONNX file. It needs ONNX Runtime.
  std::string encoder = {};
  /// The size at which it sees pictures. A height of 0 asks for a square of that width or, in
  /// inspection, for the same area in the pictures' own proportions.
  std::optional<ImageShape> encoder_size = {};
  /// For an ONNX file. If they are empty, ImageNet's.
  std::vector<float> encoder_mean = {};
  std::vector<float> encoder_std = {};

  /// What names each sample's specimen or shoot: a column, a variable or a file, as for `labels`;
  /// or, for samples that are files, "folder" or a regular expression for their paths. With "none",
  /// each sample is a specimen of its own.
  std::string groups = {};

  /// The size and channels that a fit was told of. Pictures are brought to it, and other samples
  /// left alone.
  std::optional<ImageShape> shape = {};

  /// The units of spectra whose files do not say, such as "transmittance", "nm" or
  /// "absorbance,cm-1".
  std::string units = {};
  /// Give the samples that have no label an empty one, and do not refuse them.
  bool unlabelled = false;
  /// Read pictures for the method inspect: in more detail, and by an encoder's patches.
  bool inspection = false;
  /// Whether the labels are numbers to learn. If it is not set, a `target` or a `plan` decides.
  std::optional<bool> quantities = {};
  /// The parts of the spectra's axis to keep, as in "900:1800,2800:3100".
  std::string range = {};

  /// The column or variable to learn, by name or number from 1, wherever it stands. Several
  /// quantities have commas between them.
  std::string target = {};
  /// The column of the `labels` file that names the samples, or "position" to pair rows in order.
  std::string join = {};
  /// "point" or "comma": the decimal mark of a table whose numbers, such as 1,234, do not show it.
  std::string decimal = {};
  /// A file that holds the JSON of `plan_dataset`. The data is read by it, without a guess.
  std::string plan = {};
  /// Labels that come apart from the data, one for each sample. They show which ids are those of
  /// replicates, and which columns would give them away.
  Labels given_labels = {};

  /// The part of each picture to look at, as "left,top,right,bottom" in its pixels.
  std::string region = {};
  /// A picture that is white where to look, and black elsewhere; or such values, a row for each
  /// line.
  std::string mask = {};
  Matrix mask_values = {};

  /// Cuts recordings into samples of so many points, one at each `hop`, which is else the window.
  Index window = 0;
  Index hop = 0;
  /// Whether series are recordings, for which their spectra stand. If it is not set, they decide.
  std::optional<bool> recordings = {};
};

/// Reads a data file, a picture or a folder of pictures. The format is known by the content.
VICINAL_EXPORT Dataset read_dataset(const std::filesystem::path& path,
                                    const ReadOptions& options = {});

/// How `read_dataset` would read it, as JSON: the role of each column, file or variable.
VICINAL_EXPORT std::string plan_dataset(const std::filesystem::path& path,
                                        const ReadOptions& options = {});

/// Reads queries as the model's training data was read: at its size and in its colour, on its axis,
/// by its columns and through its encoder.
VICINAL_EXPORT Matrix read_for(const Model& model, const std::filesystem::path& path,
                               ReadOptions options = {}, const Context& context = {});

/// Prepares rows in memory for the model. Spectra on the model's axis are converted to its units.
VICINAL_EXPORT Matrix read_for(const Model& model, MatrixView rows, ReadOptions options = {},
                               const Context& context = {});

/// A borrowed picture in memory, with a byte for each channel.
struct Frame {
  const std::uint8_t* pixels;
  /// Grey or colour, each with or without alpha.
  ImageShape shape;
  /// The bytes from one line to the next, if lines are padded.
  Index stride = 0;
  /// Whether blue comes first, as in OpenCV.
  bool bgr = false;
};

/// Prepares a frame for the model, and stretches it to the model's size.
VICINAL_EXPORT Matrix read_for(const Model& model, const Frame& frame, const Context& context = {});

/// Reads the splits in a file, or in each file of a folder, for data with that many samples.
VICINAL_EXPORT std::vector<Split> read_splits(const std::filesystem::path& path, Index samples);

} // namespace vicinal
