#include "fault_folder.hpp"

#include "base/atomic_write.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/formats/files.hpp"
#include "io/formats/text.hpp"
#include "model/front_end.hpp"
#include "tasks/inspect/inspector.hpp"
#include "tools/output/pictures.hpp"
#include "tools/output/write.hpp"

#include <fmt/format.h>
#include <fstream>
#include <utility>

namespace vicinal::cli {
namespace {

constexpr const char* fault_table = "faults.csv";
constexpr std::string_view mask_ending = "_mask.png";

std::string start_of(const fs::path& file) {
  constexpr Index enough = 1024;
  return fs::is_regular_file(file) ? ByteSource(file).read(enough) : "";
}

} // namespace

FaultFolder::FaultFolder(fs::path folder, const Model& model, const Labels& inputs, bool adds)
    : folder_(std::move(folder)), model_(model),
      is_picture_(inspector_in(model).kind->picture().has_value()), adds_(adds) {
  const bool is_table = task_of(model).kind->drawing == Kind::Drawing::bars;
  header_ = concat("sample,fault,",
                   is_picture_                   ? "left,top,right,bottom"
                   : is_table                    ? "column"
                   : model.schema().channels > 1 ? "channel,from,to"
                                                 : "from,to",
                   ",area,peak", is_picture_ ? ",mask\n" : "\n");
  if (fs::exists(folder_) && !fs::is_directory(folder_)) {
    fail<OptionError>("--faults ", folder_.string(), " is a file; give the name of a folder");
  }
  for (const std::string& input : inputs) {
    if (fs::is_directory(input) &&
        *fs::relative(fs::absolute(folder_), fs::absolute(input)).begin() != "..") {
      fail<OptionError>("--faults ", folder_.string(), " lies in ", input,
                        ", where its files would be taken for samples; choose another folder");
    }
  }
  if (const std::string start = start_of(folder_ / fault_table);
      !start.empty() && !start.starts_with(header_)) {
    fail<OptionError>((folder_ / fault_table).string(),
                      " is a table of another kind; choose another folder, or delete it first");
  }
  fs::create_directories(folder_);
  require_writable(folder_ / fault_table);
}

void FaultFolder::begin() {
  if (adds_ && !start_of(folder_ / fault_table).empty()) {
    return;
  }
  write_atomically(folder_ / fault_table, [&](std::ostream& out) { out << header_; });
  // A mask that stayed would show a fault that is no longer in the table.
  for (const fs::path& file : sorted_entries(folder_)) {
    if (file.string().ends_with(mask_ending) && is_own_png(start_of(file))) {
      fs::remove(file);
    }
  }
}

std::string FaultFolder::write_mask(const std::string& name, const ImageShape& size,
                                    const std::vector<Fault>& faults) {
  Mask mask = Mask::Zero(size.height, size.width);
  for (const Fault& fault : faults) {
    const Index width = fault.right - fault.left;
    for (Index k = 0; const bool is_inside : fault.mask) {
      mask(fault.top + k / width, fault.left + k % width) |= is_inside ? 255U : 0U;
      ++k;
    }
  }
  constexpr std::size_t longest_stem = 200; // leaves room for the rest in a file's name
  const std::string stem = fs::path(name).stem().string().substr(0, longest_stem);
  std::string file = concat(stem, mask_ending);
  for (int number = 2; fs::exists(folder_ / file); ++number) {
    file = concat(stem, "_", number, mask_ending);
  }
  write_atomically(folder_ / file, [&](std::ostream& out) { out << encode_png(mask, 1); });
  return file;
}

std::string FaultFolder::cells_of(const Fault& fault) const {
  if (is_picture_) {
    return fmt::format("{},{},{},{}", fault.left, fault.top, fault.right, fault.bottom);
  }
  const Schema& schema = model_.schema();
  if (task_of(model_).kind->drawing != Kind::Drawing::bars) {
    return fmt::format("{}{:.7g},{:.7g}", schema.channels > 1 ? concat(fault.top, ",") : "",
                       fault.from, fault.to);
  }
  return fault.area > 1                 ? "all"
         : schema.feature_names.empty() ? std::to_string(fault.left)
                                        : csv_cell(schema.feature_names[fault.left]);
}

void FaultFolder::add(const Dataset& batch, const Labels& names, const Indices& rows,
                      const Context& context) {
  if (!std::exchange(has_begun_, true)) {
    begin();
  }
  const RunScope scope(context);
  std::ofstream table(folder_ / fault_table, std::ios::app | std::ios::binary);
  for (const Index row : rows) { // one at a time, since masks may be large
    const ImageShape size =
        batch.sizes.empty() ? inspector_in(model_).usual_size() : batch.sizes[row];
    const Mat sample = mapped(MatrixView(batch.samples)).row(row);
    const auto faults = inspector_in(model_).located(viewed(sample), {size}).front().regions;
    const std::string mask =
        is_picture_ ? "," + csv_cell(write_mask(names[row], size, faults)) : "";
    for (Index number = 0; const Fault& fault : faults) {
      table << fmt::format("{},{},{},{},{:.2f}{}\n", csv_cell(names[row]), ++number,
                           cells_of(fault), fault.area, fault.peak, mask);
    }
  }
  if (!table.flush()) {
    fail<FileError>("cannot write to ", (folder_ / fault_table).string());
  }
}

} // namespace vicinal::cli
