// The decoders of formats/decoders.hpp and the services of encoder/services.hpp, through Python's.
// Any thread may call.
#include "io/formats/decoders.hpp"

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "io/encoder/services.hpp"
#include "shared.hpp"

namespace vicinal {
namespace {

/// Runs work(the module) with the GIL. The module raises ValueError for bad data.
auto in_python(const auto& work, const char* module = "vicinal._decoders") {
  const nb::gil_scoped_acquire gil;
  try {
    return work(nb::module_::import_(module));
  } catch (const nb::python_error& error) {
    if (error.matches(PyExc_ValueError)) {
      fail(nb::str(error.value()).c_str());
    }
    throw;
  }
}

// Each is loaded only when it is needed.
constexpr const char* pictures = "vicinal._pictures";
constexpr const char* mat_files = "vicinal._mat";

/// May be let go without the GIL.
std::shared_ptr<nb::object> held(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* own) {
            const nb::gil_scoped_acquire gil;
            delete own;
          }};
}

std::string text_of(const nb::handle& bytes) {
  const auto own = nb::cast<nb::bytes>(bytes);
  return {own.c_str(), own.size()};
}

/// A stream that calls Python's `read(size)` for its bytes.
ByteStream stream_of(nb::object read) {
  return [read = held(std::move(read))](Index size) {
    return in_python([&](const nb::module_&) { return text_of((*read)(size)); });
  };
}

MatValue mat_value(const nb::handle& from) {
  MatValue value{{nb::cast<std::string>(from.attr("name")), nb::cast<Indices>(from.attr("shape"))}};
  Array& array = value.array;
  array.text = nb::cast<Labels>(from.attr("text"));
  value.fields = nb::cast<Labels>(from.attr("fields"));
  if (const auto fault = nb::cast<std::string>(from.attr("fault")); !fault.empty()) {
    array.unread = fault == "object" ? matlab_object : damaged_variable;
  }
  if (const nb::object numbers = from.attr("numbers"); !numbers.is_none()) {
    const auto bytes = nb::cast<nb::bytes>(numbers.attr("tobytes")("F"));
    array.attach({nb::cast<std::string>(numbers.attr("dtype").attr("kind"))[0],
                  nb::cast<Index>(numbers.attr("itemsize"))},
                 bytes.data(), held(bytes));
  }
  if (const nb::object sparse = from.attr("sparse"); !sparse.is_none()) {
    array.attach_sparse(nb::cast<Indices>(sparse[0]), nb::cast<Indices>(sparse[1]),
                        nb::cast<std::vector<double>>(sparse[2]));
  }
  for (const nb::handle child : from.attr("children")) {
    value.children.push_back(mat_value(child));
  }
  return value;
}

} // namespace

Picture python::picture_of(const nb::handle& page) {
  const auto pixels = nb::cast<nb::ndarray<nb::ro, nb::ndim<3>, nb::c_contig>>(page[0]);
  const auto side = [&](std::size_t axis) { return static_cast<Index>(pixels.shape(axis)); };
  const auto depth = pixels.itemsize() == 1   ? Picture::Depth::byte
                     : pixels.itemsize() == 2 ? Picture::Depth::word
                                              : Picture::Depth::real;
  return {
      {side(0), side(1), side(2)}, depth, {held(page[0]), pixels.data()}, nb::cast<int>(page[1])};
}

std::optional<std::string> composed(const std::string& text) {
  return in_python([&](const nb::module_& module) {
    return nb::cast<std::optional<std::string>>(
        module.attr("composed")(nb::bytes(text.data(), text.size())));
  });
}

ByteStream open_gzip(const fs::path& path) {
  return in_python(
      [&](const nb::module_& module) { return stream_of(module.attr("open_gzip")(path)); });
}

std::vector<ZipEntry> list_zip(const fs::path& path) {
  return in_python([&](const nb::module_& module) {
    std::vector<ZipEntry> entries;
    for (const nb::handle entry : module.attr("list_zip")(path)) {
      entries.push_back(
          {nb::cast<std::string>(entry[0]), nb::cast<Index>(entry[1]), [open = held(entry[2])] {
             return in_python([&](const nb::module_&) { return stream_of((*open)()); });
           }});
    }
    return entries;
  });
}

void parse_xml(const ByteStream& stream, const XmlVisitor& ended) {
  in_python([&](const nb::module_& module) {
    const nb::object feed = module.attr("xml_parser")();
    for (bool more = true; more;) {
      const std::string bytes = stream(1 << 16);
      more = !bytes.empty();
      for (const nb::handle element : feed(nb::bytes(bytes.data(), bytes.size()))) {
        ended(nb::cast<std::string>(element[0]), nb::cast<XmlAttributes>(element[1]),
              nb::cast<std::string>(element[2]));
      }
    }
  });
}

std::vector<MatValue> decode_mat(const fs::path& path) {
  return in_python(
      [&](const nb::module_& module) {
        const auto announce = [](const Indices& shape, const std::string& name) {
          require_memory(8 * static_cast<double>(checked_size(shape, name)), "reading " + name,
                         "save only the variables that you need");
        };
        std::vector<MatValue> values;
        for (const nb::handle variable :
             module.attr("read_mat")(path, nb::cpp_function(announce))) {
          values.push_back(mat_value(variable));
        }
        return values;
      },
      mat_files);
}

std::vector<Picture> decode_pictures(std::string_view bytes, const std::string& format) {
  return in_python(
      [&](const nb::module_& module) {
        std::vector<Picture> pages;
        for (const nb::handle page :
             module.attr("read_pictures")(nb::bytes(bytes.data(), bytes.size()), format,
                                          nb::cpp_function(check_pixel_limit))) {
          pages.push_back(python::picture_of(page));
        }
        return pages;
      },
      pictures);
}

Sound decode_sound(const fs::path& path) {
  return in_python([&](const nb::module_& module) {
    const nb::object opened = module.attr("open_sound")(path);
    const auto read = [stream = stream_of(opened[3])](Index count) {
      const std::string bytes = stream(count);
      std::vector<float> values(bytes.size() / sizeof(float));
      std::ranges::copy(bytes, reinterpret_cast<char*>(values.data()));
      return values;
    };
    return Sound{nb::cast<Index>(opened[0]), nb::cast<double>(opened[1]),
                 nb::cast<Index>(opened[2]), read};
  });
}

std::string jpeg_address(const Mask& lines, int channels) {
  return in_python(
      [&](const nb::module_& module) {
        return nb::cast<std::string>(
            module.attr("jpeg_address")(nb::bytes(lines.data(), lines.size()),
                                        lines.cols() / channels, lines.rows(), channels));
      },
      pictures);
}

std::optional<std::string> encode_pixels(const Picture& picture, const std::string& format) {
  const auto [height, width, channels] = picture.shape;
  const Index size = picture.depth == Picture::Depth::byte   ? 1
                     : picture.depth == Picture::Depth::word ? 2
                                                             : 4;
  return in_python(
      [&](const nb::module_& module) {
        const nb::object bytes = module.attr("encode_pixels")(
            nb::bytes(picture.pixels.get(), size * picture.shape.size()),
            Indices{height, width, channels}, format);
        return bytes.is_none() ? std::nullopt : std::optional(text_of(bytes));
      },
      pictures);
}

Mask lettering(const std::string& text) {
  return in_python(
      [&](const nb::module_& module) {
        const Picture ink =
            python::picture_of(module.attr("lettering")(nb::bytes(text.data(), text.size())));
        return Mask(Mask::Map(static_cast<const std::uint8_t*>(ink.pixels.get()), ink.shape.height,
                              ink.shape.width));
      },
      pictures);
}

constexpr const char* services = "vicinal._services";

Digest sha256_digest(std::string_view bytes) {
  const auto hash = [&](const nb::module_& module) {
    return text_of(module.attr("sha256")(nb::bytes(bytes.data(), bytes.size())).attr("digest")());
  };
  Digest digest{};
  std::ranges::copy(in_python(hash, "hashlib"), digest.begin());
  return digest;
}

std::optional<int> download(const std::string& url, const std::string& token, int patience,
                            const std::function<void(std::string_view)>& received) {
  std::optional<int> refusal;
  const ByteStream stream = in_python(
      [&](const nb::module_& module) {
        const nb::object opened = module.attr("open_url")(url, token, patience);
        refusal = nb::isinstance<int>(opened) ? std::optional(nb::cast<int>(opened)) : std::nullopt;
        return stream_of(opened);
      },
      services);
  for (std::string piece; !refusal && !(piece = stream(1 << 18)).empty();) {
    received(piece);
  }
  return refusal;
}

void require_onnx_runtime() {
  in_python([](const nb::module_& module) { module.attr("runtime")(); }, services);
}

OnnxModel open_onnx(const fs::path& path, std::string_view bytes) {
  return in_python(
      [&](const nb::module_& module) {
        const nb::object opened = module.attr("open_onnx")(
            path.empty() ? nb::object(nb::bytes(bytes.data(), bytes.size())) : nb::cast(path));
        const auto run = [run = held(opened[3])](const Tensor& input, Index number) {
          return in_python([&](const nb::module_&) {
            const auto output = nb::cast<nb::ndarray<const float, nb::c_contig>>(
                (*run)(nb::bytes(input.values.data(), sizeof(float) * input.values.size()),
                       input.shape, number));
            return Tensor{{output.shape_ptr(), output.shape_ptr() + output.ndim()},
                          {output.data(), output.data() + output.size()}};
          });
        };
        return OnnxModel{nb::cast<Indices>(opened[0]), nb::cast<Labels>(opened[1]),
                         nb::cast<std::vector<bool>>(opened[2]), run};
      },
      services);
}

} // namespace vicinal
