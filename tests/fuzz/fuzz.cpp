// Feeds the parsers that we wrote. Any outcome but a result or an `Error` is a finding.
#include "io/formats/picture.hpp"
#include "io/ingest/read.hpp"
#include "io/ingest/readers.hpp"
#include "model/tensor_file.hpp"
#include "vicinal/vicinal.hpp"

#include <fstream>
#include <sstream>
#include <unistd.h>
#include <zlib.h>

namespace {

using namespace vicinal;

void open_model(std::string bytes) {
  // A right checksum lets the input past the first check.
  const auto checksum = static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size() - 4));
  bytes.replace(bytes.size() - 4, 4, reinterpret_cast<const char*>(&checksum), 4);
  std::istringstream stream(bytes);
  const Model model = Model::load(stream);
  if (const Index features = model.n_features(); features < 1000) {
    std::ignore = model.predict(Matrix{1, features, std::vector<float>(features, 1)}, {1});
  }
}

/// Some files are also their own sheet of labels, and some are a plan.
void read_and_obey(const fs::path& path, ReadOptions options) {
  const fs::path other = fs::path(path) += ".other";
  const auto enough = [](const Dataset& batch) {
    if (batch.samples.values.size() > 1'000'000) {
      throw Error("enough");
    }
  };
  if (is_plan(ByteSource(path).read(64))) {
    std::ofstream(other) << "id,a,b,label\nx,1.5,u,p\ny,2,v,q\nz,,u,p\n";
    read_all({other}, {.plan = path}, enough);
    return;
  }
  options.labels = fs::file_size(path) % 7 == 0 ? path : "";
  const Reading reading = read_all({path}, options, enough);
  std::ofstream(other) << plan_json(reading.plan, options);
  read_all({path}, {.plan = other}, enough);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const fs::path path =
      fs::temp_directory_path() / ("vicinal-fuzz-" + std::to_string(getpid()));
  const std::string bytes(data, size);
  if (picture_format(bytes) == "TIFF") {
    std::vector<Picture> pages(2);
    apply_tiff_tags(bytes, pages);
  }
  if (is_mat(bytes, path) || !(picture_format(bytes).empty() || bytes.starts_with('P'))) {
    return 0; // matio's and libvips's
  }
  // An ENVI header ends at the first zero, and its values follow.
  const std::size_t end = bytes.starts_with("ENVI") ? bytes.find('\0') : std::string::npos;
  std::ofstream(path, std::ios::binary) << bytes.substr(0, end);
  if (end != std::string::npos) {
    std::ofstream(fs::path(path) += ".img", std::ios::binary) << bytes.substr(end + 1);
  }
  try {
    if (looks_like_model(path)) {
      open_model(bytes);
    } else {
      const ReadOptions options{.layout = size % 5 == 0 ? "columns" : "",
                                .skip_incomplete = size % 2 == 0,
                                .target = size % 3 == 0 ? "2" : ""};
      read_and_obey(path, options);
    }
  } catch (const Error&) { // a clear refusal
  }
  return 0;
}
