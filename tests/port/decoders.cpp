// A port's tests are built without the system's libraries. They read no data files, and use only
// ASCII labels.
#include "io/formats/decoders.hpp"

#include "base/fail.hpp"
#include "io/encoder/services.hpp"

namespace vicinal {

std::optional<std::string> composed(const std::string& text) {
  return is_ascii(text) ? std::optional(text) : std::nullopt;
}

constexpr const char* absent = "this build has no decoders";

ByteStream open_gzip(const fs::path& /*path*/) { fail(absent); }
std::vector<ZipEntry> list_zip(const fs::path& /*path*/) { fail(absent); }
void parse_xml(const ByteStream& /*stream*/, const XmlVisitor& /*ended*/) { fail(absent); }
std::vector<MatValue> decode_mat(const fs::path& /*path*/) { fail(absent); }
std::vector<Picture> decode_pictures(std::string_view /*bytes*/, const std::string& /*format*/) {
  fail(absent);
}
Sound decode_sound(const fs::path& /*path*/) { fail(absent); }
std::string jpeg_address(const Mask& /*lines*/, int /*channels*/) { fail(absent); }

std::string sha256(std::string_view /*bytes*/) { fail(absent); }
std::optional<int> download(const std::string& /*url*/, const std::string& /*token*/,
                            int /*patience*/,
                            const std::function<void(std::string_view)>& /*received*/) {
  fail(absent);
}
void require_onnx_runtime() { fail(absent); }
OnnxModel open_onnx(const fs::path& /*path*/, std::string_view /*bytes*/) { fail(absent); }

} // namespace vicinal
