#include "io/formats/names.hpp"

#include "base/unicode.hpp"
#include "io/formats/cell.hpp"

#include <set>

namespace vicinal {
namespace {

struct ParsedName {
  Part part;
  std::string rest;
};

ParsedName parse_name(const std::string& name) {
  constexpr std::size_t longest_name = 200;
  static const std::regex noise(R"([{(]\d+[})]|[^a-z0-9.]|^new)");
  static const std::regex train(
      R"(train(ing)?|calibration|^(trn|tr|cal)(?=x$|y$|dat|fea|lab|ls$|idx$)|(x|y|dat|data|fea|gnd|labels?|idx)(trn|tr|cal)$)");
  static const std::regex test(
      R"(test(ing)?|valid(?:ation)?|^(tst|te|ts|tt|val)(?=x$|y$|dat|fea|lab|ls$|idx$)|(x|y|dat|data|fea|gnd|labels?|idx)(tst|te|ts|tt|val)$)");
  std::string plain = std::regex_replace(lower_case(name.substr(0, longest_name)), noise, "");
  static const std::regex dataset(R"(^([xy](cal|val|train|test)?)\.data$)");
  plain = std::regex_replace(plain, dataset, "$1");
  const Part part = std::regex_search(plain, train)  ? Part::train
                    : std::regex_search(plain, test) ? Part::test
                                                     : Part::whole;
  if (part != Part::whole) {
    plain = std::regex_replace(plain, part == Part::train ? train : test, "$3");
  }
  return {part, plain.substr(plain.rfind('.') + 1)};
}

} // namespace

Part part_of(const std::string& name) { return parse_name(name).part; }

bool names_samples(const std::string& name) {
  static const std::regex usual("fea|feats?|features?|featuremat|x|dat|data|samples|images?|imgs?|"
                                "inputs?|embeddings?|z|cube|spectra");
  return std::regex_match(parse_name(name).rest, usual);
}

bool names_labels(const std::string& name) {
  static const std::regex usual("gnd|gt|y|ls|labels?|labelmat|truelabels?|truth|groundtruth|"
                                "targets?|class|classlabels?|category");
  return std::regex_match(parse_name(name).rest, usual);
}

bool names_indices(const std::string& name) {
  static const std::regex usual("idx|inds?|index|indices|ids?|mask");
  const ParsedName parsed = parse_name(name);
  return parsed.part != Part::whole && std::regex_match(parsed.rest, usual);
}

bool names_label_column(const std::string& name) {
  static const std::regex usual(
      "(true|class)?[ _]?labels?|class([ "
      "_]?(name|id))?|target|category|species|variety|diagnosis|outcome|gnd",
      std::regex::icase);
  return name.size() < 20 && std::regex_match(name, usual);
}

bool names_identifier(const std::string& name) {
  static const std::regex usual(
      R"(|#|no\.?|nr\.?|index|idx|key|ident|unnamed: \d+|names?|file ?_?(name|path)?|)"
      R"((.*[ _.:-])?ids?|(.*[ _])?id[ _.:-].*|id(num(ber)?|no|nr)|(s|sl|sr)\W*no\W*|)"
      R"((row|sample|specimen|serial|record|patient|subject|case|lims|lab|run|test|trial|obs|)"
      R"(observation|replicate|rep|item|part|spectrum|scan|experiment|exp))"
      R"(([ _.-]*(names?|code|number|num|no|nr|id|index|#))+\W*|)"
      R"(row|samples?|specimen|patient|subject|obs|replicate|rep)",
      std::regex::icase);
  static const std::regex camel(".*[a-z]I[dD]");
  return matches(name, usual) || matches(name, camel);
}

bool names_axis(const std::string& name) {
  static const std::regex usual(
      R"(^\W*(wave|raman|shift|lambda|m/z|ppm|2.?theta|axis|(chemical|raman).?shift|)"
      R"((binding|photon).?energy|energy\W+k?ev|(nm|wl|wvl|cm|1/cm|x)\b))",
      std::regex::icase);
  return std::regex_search(name.substr(0, 40), usual);
}

const std::regex& value_names() {
  static const std::regex usual(R"(^\W*(intensit|absorb|abs\b|transmit|reflect|counts|signal))",
                                std::regex::icase);
  return usual;
}

bool names_picture(const fs::path& path) {
  static const std::set<std::string> extensions{".pgm",  ".ppm",  ".png", ".jpg", ".jpeg",
                                                ".tif",  ".tiff", ".gif", ".bmp", ".webp",
                                                ".heic", ".heif", ".avif"};
  return extensions.contains(extension_of(path));
}

bool names_sample_file(const std::string& text) {
  static const std::set<std::string> spectra{".txt", ".csv", ".dpt", ".jdx", ".dx",  ".xy",  ".spc",
                                             ".spa", ".spg", ".sp",  ".wdf", ".wav", ".flac"};
  return text.size() < 4096 && (names_picture(text) || spectra.contains(extension_of(text)));
}

std::string name_key(std::string_view name) {
  std::string key = lower_case(comparable(std::string(name)));
  std::erase_if(key, [](unsigned char c) { return std::isspace(c) != 0; });
  return key;
}

std::optional<Index> column_number(const std::string& text, Index width) {
  const double number = parse_number(text).value_or(0);
  return number >= 1 && number <= static_cast<double>(width) && number == std::floor(number)
             ? std::optional(std::lround(number) - 1)
             : std::nullopt;
}

} // namespace vicinal
