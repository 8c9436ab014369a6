#include "io/plan/folder_walk.hpp"

#include "base/platform/platform.hpp"
#include "io/formats/names.hpp"
#include "io/formats/recording.hpp"
#include "io/formats/spectrum.hpp"

namespace vicinal {
namespace {

constexpr int deepest = 16; // links can form a loop

enum class Holds { pictures, spectra, vectors, recordings };

bool holds_vector(const fs::path& path) { return is_npy(ByteSource(path).read(16)); }

/// Pictures may have files of numbers beside them, and spectra their plots, so the greater number
/// decides. Arrays count only where there is neither.
Holds contents_of(const fs::path& root, const ReadOptions& options, std::string& ending) {
  if (options.expected &&
      (options.expected->schema.image || !options.expected->schema.axis.empty())) {
    return options.expected->schema.image ? Holds::pictures : Holds::spectra;
  }
  std::vector<fs::path> others;
  Index lead = 0; // of the pictures
  using Walk = fs::recursive_directory_iterator;
  for (Walk walk(root, fs::directory_options::follow_directory_symlink |
                           fs::directory_options::skip_permission_denied);
       walk != Walk(); ++walk) {
    if (std::error_code loop; is_hidden(walk->path()) || walk.depth() > 8) {
      walk.disable_recursion_pending();
    } else if (names_picture(walk->path())) {
      ++lead;
    } else if (walk->is_regular_file(loop)) {
      others.push_back(walk->path());
    }
  }
  // Recordings may have a sheet or a read-me beside them, so a few from all over decide.
  std::ranges::sort(others);
  constexpr Index looked_at = 5;
  const Index count = std::min(std::ssize(others), looked_at);
  Index recordings = 0;
  for (Index k = 0; k < count && std::ssize(others) > lead; ++k) {
    recordings +=
        holds_recording(others[(2 * k + 1) * std::ssize(others) / (2 * count)], options) ? 1 : 0;
  }
  if (2 * recordings > count ||
      2 * std::ranges::count_if(others, names_sound) > std::max(lead, std::ssize(others) / 2)) {
    std::map<std::string, Index> counts;
    for (const fs::path& path : others) {
      counts[names_sound(path) ? ".wav" : extension_of(path)] += names_sound(path) ? 4 : 1;
    }
    ending =
        std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
    return Holds::recordings;
  }
  const auto tips_it = [&](const fs::path& path) { return may_be_spectrum(path) && --lead < 0; };
  const bool has_pictures = lead > 0;
  if (std::ssize(others) > lead && std::ranges::any_of(others, tips_it)) {
    return Holds::spectra;
  }
  return !has_pictures && std::ranges::any_of(others, holds_vector) ? Holds::vectors
                                                                    : Holds::pictures;
}

/// By its name, among the `names` of the others in its folder and of the pictures above it. A class
/// may be called masks too.
bool is_mask(const fs::path& path, const std::set<std::string>& names) {
  const std::string stem = lower_case(path.stem().string());
  static const std::regex marked(
      "(.*?)([_-](cp_)?|^)(masks?|map|seg|segmentation|gt|label)([_-].*)?");
  if (std::smatch match; names_picture(path) && std::regex_match(stem, match, marked)) {
    const auto is_beside = [&](const std::string& word) {
      return names.contains(match.str(1) + match.str(2) + word + match.str(5));
    };
    if (is_beside("image") || is_beside("img") ||
        (match.length(1) > 0 && !match[5].matched && names.contains(match.str(1)))) {
      return true;
    }
  }

  static const std::set<std::string> beside_images{"masks", "mask", "labels",
                                                   "label", "gt",   "annotations"};
  const auto is_there = [&](const char* name) { return names.contains(name); };
  return (stem == "ground_truth" || stem == "groundtruth" ||
          (beside_images.contains(stem) &&
           std::ranges::any_of(std::array{"images", "image", "imgs", "img"}, is_there))) &&
         fs::is_directory(path);
}

/// The PNGs that have a JPEG's name, if most JPEGs have such a mask or copy. A few are chance.
std::set<fs::path> twins_among(const std::vector<fs::path>& entries) {
  std::set<fs::path> jpegs;
  std::set<fs::path> twins;
  for (const fs::path& path : entries) {
    if (extension_of(path) == ".jpg" || extension_of(path) == ".jpeg") {
      jpegs.insert(path.stem());
    }
  }
  std::ranges::copy_if(entries, std::inserter(twins, twins.end()), [&](const fs::path& path) {
    return extension_of(path) == ".png" && jpegs.contains(path.stem());
  });
  return 2 * twins.size() > jpegs.size() ? twins : std::set<fs::path>();
}

class FolderWalk {
public:
  FolderWalk(Planner& planner, fs::path root, fs::path sheet)
      : planner_(planner), options_(planner.options), root_(std::move(root)),
        sheet_(std::move(sheet)), holds_(contents_of(root_, options_, ending_)) {}

  /// The samples in a folder and below it. The `stems` are those of the pictures one folder up.
  SampleFiles samples(const fs::path& folder, int depth = 0, std::set<std::string> stems = {}) {
    SampleFiles found;
    std::set<std::string> others;
    bool left_out = false;
    const std::vector<fs::path> entries = sorted_entries(folder);
    std::set<std::string> pictures;
    for (const fs::path& path : entries) {
      const auto stem = stems.insert(lower_case(path.stem().string())).first;
      if (names_picture(path)) {
        pictures.insert(*stem);
      }
    }
    const std::set<fs::path> twins = twins_among(entries);
    for (const fs::path& path : entries) {
      const std::string name = path.lexically_relative(root_).string();
      if (std::error_code absent; fs::equivalent(path, sheet_, absent)) {
        planner_.plan.files.push_back({{name, Role::target, By::user}});
      } else if (is_excluded(path, root_, options_)) {
        planner_.heeded.insert("exclude");
        skip_file(planner_, name, "left out by a pattern");
        left_out = true;
      } else if (holds_ == Holds::pictures && (is_mask(path, stems) || twins.contains(path))) {
        skip_file(planner_, fs::is_directory(path) ? name + "/" : name,
                  "with masks of other pictures");
        left_out = true;
      } else if (holds_ == Holds::spectra && envi_header_of(path)) {
        planner_.plan.files.push_back({{name, Role::feature, By::file}});
      } else if (!is_hidden(path) && fs::is_directory(path) && depth < deepest) {
        std::ranges::move(samples(path, depth + 1, pictures), std::back_inserter(found));
        left_out = true; // it speaks for itself
      } else if (!is_hidden(path) && should_be_sample(path)) {
        found.push_back({path});
      } else {
        constexpr std::array wanted{"a picture", "columns of numbers in UTF-8 text", "an array",
                                    "a recording"};
        skip_file(
            planner_, name,
            concat("(hidden, empty, or not ", wanted.at(static_cast<std::size_t>(holds_)), ")"));
        others.insert(is_hidden(path)        ? "hidden"
                      : path.has_extension() ? extension_of(path)
                                             : "other");
      }
    }
    if (found.empty() && depth > 0 && !left_out) {
      planner_.note(Note::Type::warning, "the folder ", folder.string(), " gives no sample: ",
                    others.empty()
                        ? "it is empty"
                        : concat("it has only ", listed(others, 5), " files, which are not read"));
    }
    return found;
  }

private:
  /// A file that is named as a picture but is none is damaged, and must not be passed over.
  [[nodiscard]] bool should_be_sample(const fs::path& path) const {
    if (!fs::is_regular_file(path) || fs::file_size(path) == 0) {
      return false;
    }
    if (holds_ == Holds::pictures) {
      return names_picture(path) || !picture_format(ByteSource(path).read(128)).empty();
    }
    if (holds_ == Holds::recordings) {
      return (names_sound(path) ? ".wav" : extension_of(path)) == ending_ &&
             !is_usual_sheet(path) && !lower_case(path.stem().string()).starts_with("readme");
    }
    return holds_ == Holds::spectra ? may_be_spectrum(path) : holds_vector(path);
  }

  Planner& planner_;
  const ReadOptions& options_;
  fs::path root_;
  fs::path sheet_;
  /// The ending of the recordings' files, if the folder holds recordings.
  std::string ending_;
  Holds holds_;
};

} // namespace

SampleFiles samples_in(Planner& planner, const fs::path& folder, const fs::path& sheet) {
  return FolderWalk(planner, folder, sheet).samples(folder);
}

void skip_file(Planner& planner, const fs::path& name, const std::string& reason) {
  planner.plan.files.push_back({{name.string(), Role::skip, By::guess, reason}});
}

bool is_usual_sheet(const fs::path& path) {
  const std::string name = lower_case(path.filename().string());
  return name == "metadata.csv" || name == "metadata.jsonl" || name == "_classes.csv" ||
         name == "labels.csv";
}

bool is_excluded(const fs::path& path, const fs::path& root, const ReadOptions& options) {
  return std::ranges::any_of(options.exclude, [&](const std::string& pattern) {
    const auto matches = std::bind_front(fits_wildcards, pattern);
    return matches(path.filename()) || matches(path.lexically_relative(root)) || matches(path);
  });
}

Labels files_below(const fs::path& folder) {
  Labels names;
  using Walk = fs::recursive_directory_iterator;
  for (Walk walk(folder, fs::directory_options::follow_directory_symlink); walk != Walk(); ++walk) {
    if (is_hidden(walk->path()) || walk.depth() > deepest) {
      walk.disable_recursion_pending();
    } else if (!walk->is_directory()) {
      names.push_back(walk->path().lexically_relative(folder).string());
    }
  }
  return names;
}

} // namespace vicinal
