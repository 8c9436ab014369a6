// The runtime reads no data files and downloads nothing, so it needs no libraries for that.
#include "base/fail.hpp"
#include "io/encoder/services.hpp"
#include "io/formats/decoders.hpp"

namespace vicinal {

constexpr const char* no_decoders = "the runtime reads no data files; give it rows or frames";

ByteStream open_gzip(const fs::path& /*path*/) { fail(no_decoders); }
std::vector<ZipEntry> list_zip(const fs::path& /*path*/) { fail(no_decoders); }
void parse_xml(const ByteStream& /*stream*/, const XmlVisitor& /*ended*/) { fail(no_decoders); }
std::vector<MatValue> decode_mat(const fs::path& /*path*/) { fail(no_decoders); }
std::vector<Picture> decode_pictures(std::string_view /*bytes*/, const std::string& /*format*/) {
  fail(no_decoders);
}
Sound decode_sound(const fs::path& /*path*/) { fail(no_decoders); }
std::string jpeg_address(const Mask& /*lines*/, int /*channels*/) { fail(no_decoders); }

std::optional<int> download(const std::string& /*url*/, const std::string& /*token*/,
                            int /*patience*/,
                            const std::function<void(std::string_view)>& /*received*/) {
  fail("the runtime downloads nothing");
}

} // namespace vicinal
