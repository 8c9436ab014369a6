#include "base/fail.hpp"
#include "commands.hpp"
#include "io/formats/files.hpp"
#include "io/formats/picture.hpp"
#include "io/ingest/spectra.hpp"
#include "io/ingest/white.hpp"
#include "tools/output/pictures.hpp"
#include "tools/output/write.hpp"

#include <fmt/format.h>

namespace vicinal::cli {
namespace {

struct Repair {
  QueryFlags query;

  void add_to(CLI::App& command) {
    query
        .add_to(
            command,
            "A .csv, .npy, .mat or .idx file, or a folder or single file for pictures and spectra")
        ->required();
    query.add_missing_to(command);
  }

  /// The file that a sample came from, without the number of its page.
  static fs::path file_of(const std::string& name) {
    return fs::exists(name) ? name : name.substr(0, name.rfind('#'));
  }

  /// A maker's own format is only read, so its spectra are written as text.
  static std::string ending_of(const fs::path& file) {
    return has_spectrum_format(file) && !is_jcamp(ByteSource(file).read(4096))
               ? file.extension().string() + ".csv"
               : file.extension().string();
  }

  /// From the input folder that holds the file, else its name alone. It never leads upwards.
  [[nodiscard]] fs::path path_below_input(const fs::path& file) const {
    for (const fs::path folder : query.data.paths) {
      fs::path below =
          absolute(file).lexically_normal().lexically_relative(absolute(folder).lexically_normal());
      if (is_directory(folder) && !below.empty() && *below.begin() != "..") {
        return below;
      }
    }
    return file.filename();
  }

  /// Where each sample goes: below the output folder as it lay below its input folder.
  [[nodiscard]] std::vector<fs::path> places_of(const Labels& names, const fs::path& output) const {
    if (names.size() == 1 && output.has_extension() && !is_directory(output) &&
        output.extension() != ".errors") {
      if (extension_of(output) != extension_of("name" + ending_of(file_of(names[0])))) {
        fail<OptionError>("a sample keeps its format, so -o must end as ", names[0],
                          " does, or in .csv for an instrument's own format");
      }
      return {output};
    }
    std::vector<fs::path> places;
    for (const std::string& name : names) {
      const fs::path file = file_of(name);
      places.push_back(output / path_below_input(file));
      places.back().replace_filename(file.stem().string() + name.substr(file.string().size()) +
                                     ending_of(file));
    }
    if (std::set(places.begin(), places.end()).size() < places.size()) {
      fail("two samples have the same name; give the folder that holds them both");
    }
    return places;
  }

  /// A file replaces only an earlier repair, which has both its samples and their errors.
  void check_places(const Labels& names, const fs::path& output, const fs::path& errors) const {
    std::set<fs::path> inputs;
    std::ranges::transform(names, std::inserter(inputs, inputs.end()),
                           [](const std::string& name) { return fs::canonical(file_of(name)); });
    const auto places = places_of(names, output);
    const auto error_places = places_of(names, errors);
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto is_taken = [](const fs::path& place) {
        return fs::exists(place) && fs::file_size(place) > 0;
      };
      if (inputs.contains(fs::weakly_canonical(places[i])) ||
          inputs.contains(fs::weakly_canonical(error_places[i])) ||
          is_taken(places[i]) != is_taken(error_places[i])) {
        fail<OptionError>("-o ", output.string(), " would overwrite ",
                          (is_taken(places[i]) ? places : error_places)[i].string(),
                          "; choose another name");
      }
    }
  }

  /// The repair of the sample's own file, and its errors.
  [[nodiscard]] std::array<std::string, 2> file_contents(const Schema& schema,
                                                         const std::string& name, const Row& repair,
                                                         const Row& errors) const {
    const fs::path file = file_of(name);
    if (const auto image = schema.image) {
      const std::string like = ByteSource(file).read(Index{1} << 31);
      Picture own = read_pictures(like).front();
      own.gain = schema.scales_shares && holds_shares(own) ? 255 : 1;
      const float gain = own.gain * gain_of(schema, own, true);
      return {encode_picture(repair.head(image->size()) / gain, *image, like),
              encode_picture(errors.head(image->size()).cwiseAbs() / gain, *image, like)};
    }
    const Index number = name == file ? 0 : std::stol(name.substr(name.rfind('#') + 1)) - 1;
    const auto [cleaned, taken] = repaired_trace(trace_in(file, number, query.data.options),
                                                 query.data.options, repair, errors);
    const bool as_jcamp = is_jcamp(ByteSource(file).read(4096));
    return {trace_text(cleaned, as_jcamp), trace_text(taken, as_jcamp)};
  }

  void write_files(const Dataset& repairs, const Mat& errors,
                   const std::array<fs::path, 2>& outputs) const {
    const std::array places{places_of(repairs.names, outputs[0]),
                            places_of(repairs.names, outputs[1])};
    for (Index i = 0; i < errors.rows(); ++i) {
      const auto contents =
          file_contents(repairs.schema, repairs.names[i],
                        mapped(MatrixView(repairs.samples)).row(i), errors.row(i));
      for (const std::size_t k : {0, 1}) {
        create_directories(absolute(places[k][i]).parent_path());
        write_output(places[k][i], [&](std::ostream& out) { out << contents[k]; });
      }
    }
  }

  void run() {
    fs::path output = fs::path(std::exchange(query.output, {})).lexically_normal();
    output = output.has_filename() && output != "."
                 ? output
                 : absolute(output).lexically_normal().parent_path();
    const fs::path errors = errors_beside(output);
    const Model model = query.load_model(Output::repairs);
    Dataset data = query.data.read(query.flags);
    const std::set<std::string> arrays{".csv", ".npy", ".mat", ".idx"};
    const bool as_files =
        (data.schema.image || !data.schema.axis.empty()) && !data.names.empty() &&
        fs::is_regular_file(file_of(data.names[0])) &&
        (!arrays.contains(extension_of(output)) ||
         (data.names.size() == 1 && extension_of(output) == extension_of(data.names[0])));
    if (as_files) {
      check_places(data.names, output, errors);
    } else {
      check_output(output, Output::repairs, query.data.inputs(query.model_path));
      check_output(errors, Output::errors, query.data.inputs(query.model_path));
    }

    const Context context = query.flags.context();
    Matrix input = query.data.options.missing ? model.fill_missing(data.samples, context)
                                              : std::move(data.samples);
    data.samples = model.repair(input, context);
    const Mat taken = mapped(input).array().isNaN().select(0, mapped(input) - mapped(data.samples));
    if (as_files) {
      write_files(data, taken, {output, errors});
    } else {
      write_dataset(output, data, false);
      mapped(data.samples) = taken;
      data.schema.columns.clear(); // errors are plain numbers
      write_dataset(errors, data, false);
    }
    const double share = (taken.array() != 0).cast<double>().mean();
    query.flags.say(fmt::format("repaired {:.1f} % of the values; wrote {} and {}\n", 100 * share,
                                printable(output.string()), printable(errors.string())));
  }
};

} // namespace

void add_repair(CLI::App& app) {
  add_command<Repair>(app, "repair", "Write cleaned samples, and maps of their errors",
                      "  vicinal repair faces.vicinal damaged/ -o cleaned/\n"
                      "  vicinal repair model.vicinal gaps.csv --missing nan -o filled.csv");
}

} // namespace vicinal::cli
