// NumPy's NPY and NPZ. An array of objects is a pickle, and is never read.
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "io/formats/decoders.hpp"
#include "io/formats/formats.hpp"

#include <algorithm>
#include <regex>

namespace vicinal {
namespace {

std::string utf8_of(const std::u32string& text) {
  try {
    return fs::path(text).string();
  } catch (const fs::filesystem_error&) {
    fail("a string is not Unicode text; save the file again");
  }
}

Labels npy_strings(const std::string& bytes, Index length, NumberType unit) {
  Labels strings;
  std::vector<double> codes(length);
  for (std::size_t at = 0; at < bytes.size(); at += length * unit.width) {
    unit.decode(&bytes[at], codes);
    const std::u32string text(codes.begin(), std::ranges::find(codes, 0));
    strings.push_back(unit.width == 1 ? std::string(text.begin(), text.end()) : utf8_of(text));
  }
  return strings;
}

Array parse_npy(const std::string& name, const ByteSource& source) {
  const std::string magic = source.read_at(0, 12);
  const Index length_size = magic[6] == 1 ? 2 : 4;
  double length = 0;
  NumberType{'u', length_size}.decode(&magic[8], {&length, 1});
  if (!is_npy(magic) || length > 4096) {
    fail(name, " is not a plain NumPy array");
  }
  const Index start = 8 + length_size + static_cast<Index>(length);
  const std::string header = source.read_at(8 + length_size, static_cast<Index>(length));

  static const std::regex shape_form(R"('shape': *\(((\d{1,18}L?,? *){0,8})\))");
  static const std::regex type_form(R"('descr': *'([<>|=])([fiubUS])(\d{1,5})')");
  std::smatch shape;
  if (!std::regex_search(header, shape, shape_form)) {
    fail("the header of ", name, " is damaged; save or copy the file again");
  }
  Array array{name, {}, header.find("'fortran_order': True") != std::string::npos};
  std::istringstream lengths(shape[1]);
  for (Index each = 0; lengths >> each; lengths.ignore(2, ',')) {
    array.shape.push_back(each);
  }
  array.shape.resize(std::max<std::size_t>(array.shape.size(), 1), 1);

  std::smatch code;
  if (!std::regex_search(header, code, type_form)) {
    array.unread = "Python objects or records, which are never read: save plain numbers or strings";
    return array;
  }
  const char kind = code.str(2)[0];
  const bool is_text = kind == 'U' || kind == 'S';
  const Index count = std::stoi(code[3]);
  const NumberType type{is_text || kind == 'b' ? 'u' : kind,
                        kind == 'U'   ? 4
                        : kind == 'S' ? 1
                                      : count,
                        code[1] == ">"};
  const Index bytes = array.size() * type.width * (is_text ? count : 1);
  if (start + bytes > source.most_bytes()) {
    fail("the file is cut short: it should hold ", array.description());
  }
  if (is_text && array.rank() <= 1) {
    require_memory(33 * static_cast<double>(bytes), name, "save shorter labels");
    array.text = npy_strings(source.read_at(start, bytes), count, type);
  } else if (!is_text && type.supported()) {
    array.attach(type, [=](Index offset, Index size) {
      std::string values = source.read_at(start + offset, size);
      std::ignore = source.read(offset + size == bytes ? 1 : 0); // the very end verifies a checksum
      return values;
    });
  }
  return array;
}

} // namespace

bool is_npy(std::string_view start) { return start.starts_with("\x93NUMPY"); }
bool is_zip(std::string_view start) { return start.starts_with("PK\3\4"); }

Array read_npy(const fs::path& path) {
  return parse_npy(path.filename().string(), ByteSource(path));
}

Arrays read_npz(const fs::path& path) {
  Arrays arrays;
  for (const auto& [name, size, open] : list_zip(path)) {
    if (!name.ends_with(".npy") || name == "indptr.npy") {
      fail(name == "indptr.npy"
               ? "this is a SciPy sparse matrix; save it with savemat or dump_svmlight_file"
               : "this is a ZIP archive, and not an NPZ or .xlsx file; unpack it");
    }
    arrays.push_back(parse_npy(name.substr(0, name.size() - 4), ByteSource(open, size)));
  }
  return arrays;
}

} // namespace vicinal
