// The decoders of gzip, ZIP and XML.
#include "base/fail.hpp"
#include "io/formats/decoders.hpp"

#include <expat.h>
#include <zip.h>
#include <zlib.h>

namespace vicinal {
namespace {

/// Hands expat's events on. An exception must not pass through its C frames.
struct XmlWalk {
  struct Element {
    XmlAttributes attributes;
    std::string text;
  };

  static void start(void* walk, const char* /*name*/, const char** attributes) {
    Element& element = static_cast<XmlWalk*>(walk)->open.emplace_back();
    for (; *attributes != nullptr; attributes += 2) {
      element.attributes[attributes[0]] = attributes[1];
    }
  }
  static void text(void* walk, const char* text, int size) {
    static_cast<XmlWalk*>(walk)->open.back().text.append(text, size);
  }
  static void end(void* data, const char* name) {
    auto& walk = *static_cast<XmlWalk*>(data);
    try {
      if (!walk.failure) {
        walk.ended(name, walk.open.back().attributes, walk.open.back().text);
      }
    } catch (...) {
      walk.failure = std::current_exception();
    }
    walk.open.pop_back();
  }

  const XmlVisitor& ended;
  std::vector<Element> open = {};
  std::exception_ptr failure = {};
};

} // namespace

ByteStream open_gzip(const fs::path& path) {
  return [file = std::shared_ptr<gzFile_s>(gzopen(path.c_str(), "rb"), gzclose)](Index size) {
    std::string bytes(size, '\0');
    bytes.resize(gzfread(bytes.data(), 1, bytes.size(), file.get()));
    int status = Z_ERRNO;
    gzerror(file.get(), &status);
    if (status != Z_OK) {
      cut_short();
    }
    return bytes;
  };
}

std::vector<ZipEntry> list_zip(const fs::path& path) {
  const std::shared_ptr<zip_t> archive(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) {
    cut_short();
  }
  std::vector<ZipEntry> entries;
  for (Index i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    zip_stat_t about;
    if (zip_stat_index(archive.get(), i, 0, &about) != 0 || about.size > std::uint64_t{1} << 60U) {
      cut_short();
    }
    const auto open = [archive, i] {
      const std::shared_ptr<zip_file_t> file(
          zip_fopen_index(archive.get(), i, 0),
          [archive](zip_file_t* own) { own != nullptr ? zip_fclose(own) : 0; });
      return [file](Index size) {
        std::string bytes(size, '\0');
        const Index count = file ? zip_fread(file.get(), bytes.data(), size) : -1;
        if (count < 0) {
          cut_short();
        }
        bytes.resize(count);
        return bytes;
      };
    };
    entries.push_back({about.name, static_cast<Index>(about.size), open});
  }
  return entries;
}

void parse_xml(const ByteStream& stream, const XmlVisitor& ended) {
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(
      XML_ParserCreate(nullptr), XML_ParserFree);
  XmlWalk walk{ended};
  XML_SetUserData(parser.get(), &walk);
  XML_SetElementHandler(parser.get(), XmlWalk::start, XmlWalk::end);
  XML_SetCharacterDataHandler(parser.get(), XmlWalk::text);
  for (bool more = true; more;) {
    const std::string bytes = stream(1 << 16);
    more = !bytes.empty();
    const auto status =
        XML_Parse(parser.get(), bytes.data(), static_cast<int>(bytes.size()), more ? 0 : 1);
    if (walk.failure) {
      std::rethrow_exception(walk.failure);
    }
    if (status != XML_STATUS_OK) {
      cut_short();
    }
  }
}

} // namespace vicinal
