#include "base/fail.hpp"
#include "base/memory.hpp"
#include "io/formats/decoders.hpp"
#include "system/mat_objects.hpp"

#include <algorithm>
#include <cstdio>
#include <map>
#include <matio.h>
#include <mutex>

namespace vicinal {
namespace {

/// Points into a variable, and keeps the whole of it alive.
using Variable = std::shared_ptr<matvar_t>;

// matio reports through one global callback, and HDF5 beneath it is not thread-safe.
std::mutex matio_mutex;
std::string matio_complaint;

void remember_complaint(int level, char* message) { // NOLINT(readability-non-const-parameter)
  if (level <= MATIO_LOG_LEVEL_WARNING && matio_complaint.empty()) {
    matio_complaint = message;
  }
}

struct ComplaintScope {
  ComplaintScope() { Mat_LogInitFunc("vicinal", remember_complaint); }
  ComplaintScope(const ComplaintScope&) = delete;
  ComplaintScope& operator=(const ComplaintScope&) = delete;
  ~ComplaintScope() { Mat_LogInitFunc(nullptr, nullptr); }
};

[[noreturn]] void damaged_mat() {
  fail("the MAT file is damaged or cut short",
       matio_complaint.empty() ? "" : " (" + matio_complaint + ")", "; save or copy it again");
}

NumberType mat_type(matio_types type) {
  static const std::map<matio_types, NumberType> types{
      {MAT_T_DOUBLE, {'f', 8}}, {MAT_T_SINGLE, {'f', 4}}, {MAT_T_INT8, {'i', 1}},
      {MAT_T_UINT8, {'u', 1}},  {MAT_T_INT16, {'i', 2}},  {MAT_T_UINT16, {'u', 2}},
      {MAT_T_INT32, {'i', 4}},  {MAT_T_UINT32, {'u', 4}}, {MAT_T_INT64, {'i', 8}},
      {MAT_T_UINT64, {'u', 8}}, {MAT_T_UTF16, {'u', 2}}};
  return types.contains(type) ? types.at(type) : NumberType{'?', 0};
}

std::vector<Index> mat_shape(const matvar_t& variable) {
  return variable.dims == nullptr
             ? std::vector<Index>{0}
             : std::vector<Index>(variable.dims, variable.dims + variable.rank);
}

std::span<matvar_t*> children_of(const matvar_t& variable) {
  const bool container = variable.class_type == MAT_C_CELL || variable.class_type == MAT_C_STRUCT;
  return {static_cast<matvar_t**>(variable.data),
          container && variable.data != nullptr ? variable.nbytes / sizeof(void*) : 0};
}

/// From the headers alone.
double bytes_to_read(const matvar_t& variable, const std::string& name) {
  if (variable.class_type == MAT_C_SPARSE) {
    return 0; // its shape says nothing of its size
  }
  double bytes = static_cast<double>(checked_size(mat_shape(variable), name)) *
                 static_cast<double>(Mat_SizeOfClass(variable.class_type));
  for (const matvar_t* child : children_of(variable)) {
    bytes += child != nullptr ? bytes_to_read(*child, name) : 0;
  }
  return bytes;
}

/// A string for each row, without the blanks that pad it.
Labels text_rows(const Variable& variable, Index rows, Index length) {
  const char* bytes = static_cast<const char*>(variable->data);
  const auto by_rows = [&]<class Text>(const Text& units) {
    if (std::ssize(units) < rows * length) {
      damaged_mat();
    }
    Labels lines;
    for (Index i = 0; i < rows; ++i) {
      Text line;
      for (Index j = i; j < std::ssize(units); j += rows) {
        line += units[j];
      }
      lines.push_back(fs::path(line.erase(line.find_last_not_of(' ') + 1)).string());
    }
    return lines;
  };
  if (variable->data_type == MAT_T_UTF8) { // SciPy counts characters, and MATLAB 16-bit units
    const fs::path text(std::u8string(bytes, bytes + variable->nbytes));
    return std::ssize(text.u32string()) == rows * length ? by_rows(text.u32string())
                                                         : by_rows(text.u16string());
  }
  const NumberType type = mat_type(variable->data_type);
  std::vector<double> codes(type.supported() ? variable->nbytes / type.width : 0);
  type.decode(bytes, codes);
  return by_rows(std::u16string(codes.begin(), codes.end()));
}

MatValue value_of(const Variable& variable, const std::string& name) {
  MatValue value{{name, mat_shape(*variable)}};
  Array& array = value.array;
  const NumberType type = mat_type(variable->data_type);
  if (variable->data == nullptr || variable->isComplex != 0 || array.shape.empty() ||
      std::ranges::count(array.shape, 0) > 0) {
    return value;
  }
  for (matvar_t* child : children_of(*variable)) {
    value.children.push_back(child != nullptr ? value_of(Variable(variable, child), {})
                                              : MatValue{{{}, {0}}});
  }
  if (variable->class_type == MAT_C_STRUCT) {
    char* const* names = Mat_VarGetStructFieldnames(variable.get());
    value.fields.assign(names, names + Mat_VarGetNumberOfFields(variable.get()));
  } else if (variable->class_type == MAT_C_CHAR) {
    array.text = text_rows(variable, array.shape[0], array.size() / array.shape[0]);
    array.shape.resize(1);
  } else if (variable->class_type == MAT_C_SPARSE && type.supported()) {
    const auto* sparse = static_cast<const mat_sparse_t*>(variable->data);
    std::vector<double> entries(sparse->ndata);
    type.decode(static_cast<const char*>(sparse->data), entries);
    array.attach_sparse({sparse->jc, sparse->jc + sparse->njc},
                        {sparse->ir, sparse->ir + sparse->nir}, std::move(entries));
  } else if (variable->class_type >= MAT_C_DOUBLE && variable->class_type <= MAT_C_UINT64 &&
             type.supported()) {
    if (static_cast<Index>(variable->nbytes) < array.size() * type.width) {
      damaged_mat();
    }
    array.attach(type, variable->data, variable);
  }
  return value;
}

Variable read_whole(mat_t* file, const Variable& header) {
  // matio does not know the class of an array that h5py wrote, but HDF5 converts any numbers.
  if (Mat_GetVersion(file) == MAT_FT_MAT73 && header->class_type == MAT_C_EMPTY &&
      header->rank > 0) {
    require_memory(8 * static_cast<double>(checked_size(mat_shape(*header), header->name)),
                   header->name, "save fewer samples");
    header->class_type = MAT_C_DOUBLE;
    header->data_type = MAT_T_DOUBLE;
    if (Mat_VarReadDataAll(file, header.get()) != 0) {
      header->class_type = MAT_C_EMPTY;
    }
    return header;
  }
  return {Mat_VarRead(file, header->name), Mat_VarFree};
}

std::vector<MatValue> read_variables(const fs::path& path) {
  matio_complaint.clear();
  const ComplaintScope complaints;
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> file(Mat_Open(path.c_str(), MAT_ACC_RDONLY),
                                                          Mat_Close);
  if (!file) {
    damaged_mat();
  }
  std::vector<MatValue> values;
  double bytes = 0;
  while (const Variable variable{Mat_VarReadNextInfo(file.get()), Mat_VarFree}) {
    const std::string name = variable->name != nullptr ? variable->name : "";
    if (name.empty() || variable->class_type == MAT_C_OPAQUE ||
        variable->class_type == MAT_C_OBJECT || variable->class_type == MAT_C_FUNCTION) {
      values.push_back(
          {{.name = name.empty() ? "a variable" : name, .shape = {1}, .unread = matlab_object}});
      matio_complaint.clear();
      continue;
    }
    require_memory(bytes += bytes_to_read(*variable, name), "reading " + name,
                   "save only the variables that you need");
    values.push_back({{.name = name, .shape = mat_shape(*variable), .unread = damaged_variable}});
    try { // a variable that nobody needs must not sink the file
      if (const Variable whole = read_whole(file.get(), variable);
          whole && matio_complaint.empty()) {
        values.back() = value_of(whole, name);
      }
    } catch (const Error&) {
    } catch (const fs::filesystem_error&) {
    }
    matio_complaint.clear();
  }
  if (!matio_complaint.empty()) {
    damaged_mat();
  }
  return values;
}

/// matio reads only from a path. That of an open temporary file leaves nothing behind.
std::vector<MatValue> read_copy(const std::string& bytes) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fseek(file.get(), 0, SEEK_SET) != 0) {
    fail<FileError>("cannot write a temporary copy of the MAT file; is the disk full?");
  }
  return read_variables(concat("/dev/fd/", fileno(file.get())));
}

} // namespace

std::vector<MatValue> decode_mat(const fs::path& path) {
  const std::scoped_lock lock(matio_mutex);
  std::vector<MatValue> values;
  std::exception_ptr failure;
  try {
    values = read_variables(path);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  const auto is_unread = [](const MatValue& value) {
    return value.array.unread == matlab_object || value.array.unread == damaged_variable;
  };
  const std::string version = ByteSource(path).read(128).erase(0, 124);
  const bool has_elements =
      version == std::string_view("\0\1IM", 4) || version == std::string_view("\1\0MI", 4);
  if (has_elements && (failure || std::ranges::any_of(values, is_unread))) {
    try {
      if (const auto plain = with_plain_structs(ByteSource(path).read(Index{1} << 32))) {
        return read_copy(*plain);
      }
    } catch (const Error&) { // what the first reading found stands
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  return values;
}

} // namespace vicinal
