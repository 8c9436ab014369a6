#include "tasks/ledger.hpp"

namespace vicinal {
namespace {

constexpr unsigned exact_bits = 24; // a float holds so many

} // namespace

std::uint64_t Ledger::fingerprint_of(Index line) const {
  return static_cast<std::uint64_t>(lines(line, 0)) << exact_bits |
         static_cast<std::uint64_t>(lines(line, 1));
}

Row Ledger::sizes(Index classes) const {
  Row counts = Row::Zero(classes);
  for (Index line = 0; line < size(); ++line) {
    ++counts[class_of(line)];
  }
  return counts;
}

void Ledger::enter(const std::vector<std::uint64_t>& fingerprints, const Indices& classes) {
  Index line = size();
  lines.conservativeResize(line + std::ssize(classes) - std::ranges::count(classes, no_class), 3);
  for (std::size_t i = 0; i < classes.size(); ++i) {
    if (classes[i] != no_class) {
      lines.row(line++) << static_cast<float>(fingerprints[i] >> exact_bits),
          static_cast<float>(fingerprints[i] % (1U << exact_bits)), static_cast<float>(classes[i]);
    }
  }
}

void Ledger::renumber(const Indices& renumbering) {
  for (float& number : lines.col(2)) {
    number = static_cast<float>(renumbering[static_cast<Index>(number)]);
  }
  Indices rows = all_indices(size());
  std::erase_if(rows, [&](Index i) { return class_of(i) < 0; });
  lines = take_rows(lines, rows);
}

} // namespace vicinal
