#pragma once

#include "io/formats/formats.hpp"
#include "io/formats/picture.hpp"
#include "io/ingest/label_table.hpp"

// What each kind of file or folder means.
namespace vicinal {

/// Puts the path, if any, in front of an error, and keeps the error's kind.
void naming(const fs::path& path, const std::function<void()>& work);

/// Of any format that holds one.
TableSource open_table(const fs::path& path, const std::string& sheet = {});

bool is_libsvm(const fs::path& path);
void read_libsvm(Collector& collector, const fs::path& path);

/// `labels` are those of a second file, if any.
void read_table(Collector& collector, TableSource given, const std::optional<LabelTable>& labels);

/// Finds the samples, labels and split among a file's arrays. `second_file` holds the labels if
/// it is not empty.
void collect_arrays(Collector& collector, const Arrays& arrays, const Arrays& second_file);

/// Brings them to one length: the model's, or else the longest's.
void collect_series(Collector& collector, std::vector<TimeSeries> all);

/// The split that index vectors or masks describe, if the arrays have any.
std::optional<Split> find_split(const Arrays& arrays, Index samples);

/// A file that holds one sample, or a few of one class.
struct SampleFile {
  fs::path path;
  std::optional<std::string> label = {};
  /// Stands for the file, if there is none.
  std::function<Picture()> picture = {};
};
using SampleFiles = std::vector<SampleFile>;

/// Whether the text ends as the name of a picture or a spectrum does.
bool names_sample_file(const std::string& text);

/// The files in a folder with their labels: one list, or a training and a test part.
std::vector<SampleFiles> list_folder(Collector& collector, const fs::path& folder,
                                     const std::optional<LabelTable>& labels);
/// The files that a text file lists, if that is what it does.
std::optional<SampleFiles> list_named_files(Collector& collector, const fs::path& list);
/// By the table or the option `label_pattern`. False if there is neither.
bool label_as_told(Collector& collector, SampleFiles& files,
                   const std::optional<LabelTable>& labels);
/// Takes labels from names such as cat.12.jpg, great_dane_3.png or subject01.happy.gif, if it can.
bool label_by_name(Collector& collector, SampleFiles& files);

/// By the word "folder", or a regular expression for their names or paths.
Labels groups_of_files(const Labels& names, const std::string& rule);

/// Thrown where training pictures turn out to need resizing, to that size.
struct MixedSizes : std::exception {
  MixedSizes(const ImageShape& size, Message reason) : size(size), reason(std::move(reason)) {}

  ImageShape size;
  Message reason;
};
void collect_pictures(Collector& collector, const SampleFiles& files);
/// Of NPY files, such as an embedding in each.
void collect_vectors(Collector& collector, const SampleFiles& files);
/// Pictures, spectra or vectors, as the first is.
void collect_files(Collector& collector, const SampleFiles& files);

} // namespace vicinal
