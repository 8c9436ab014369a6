#include "io/ingest/roles.hpp"

#include "io/formats/files.hpp"

#include <regex>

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
      R"(train(ing)?|^(trn|tr)(?=x$|y$|dat|fea|lab|ls$|idx$)|(x|y|dat|data|fea|gnd|labels?|idx)(trn|tr)$)");
  static const std::regex test(
      R"(test(ing)?|^(tst|te|ts|tt)(?=x$|y$|dat|fea|lab|ls$|idx$)|(x|y|dat|data|fea|gnd|labels?|idx)(tst|te|ts|tt)$)");
  std::string plain = std::regex_replace(lower_case(name.substr(0, longest_name)), noise, "");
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
      R"(|#|no\.?|nr\.?|index|idx|row|row[ _]?names|sample|unnamed: \d+|(.*[ _.]|row|sample)?id)",
      std::regex::icase);
  return name.size() < 100 && std::regex_match(name, usual);
}

} // namespace vicinal
