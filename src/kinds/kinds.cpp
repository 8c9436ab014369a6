// The list of kinds.
#include "base/fail.hpp"
#include "kinds/kind.hpp"

namespace vicinal {

extern const KindEntry picture_entry, signal_entry, flat_entry;

namespace {

/// The first that claims the samples has them.
constexpr std::array all_kinds{&picture_entry, &signal_entry, &flat_entry};

} // namespace

std::string find_shape(const MatRef& samples, const Schema& schema) {
  for (const KindEntry* entry : all_kinds) {
    if (const auto shape = entry->guess(samples, schema)) {
      return *shape;
    }
  }
  fail("the samples are of no known kind");
}

std::shared_ptr<const Kind> make_kind(const KindRequest& request) {
  for (const KindEntry* entry : all_kinds) {
    if (auto kind = entry->make(request)) {
      return kind;
    }
  }
  fail<OptionError>("shape=", request.shape, " names no kind of data");
}

} // namespace vicinal
