#include "tasks/ledger.hpp"

#include "pipeline/selection/groups.hpp"

namespace vicinal {
namespace {

constexpr Index half = Index{1} << 24; // a float holds so many whole numbers

Row halves(Index number) {
  const auto [upper, lower] = std::div(number, half);
  return Row{{static_cast<float>(upper), static_cast<float>(lower)}};
}

Index whole(const Row& halves) {
  return static_cast<Index>(halves[0]) * half + static_cast<Index>(halves[1]);
}

} // namespace

std::uint64_t Ledger::fingerprint_of(Index line) const { return whole(lines.row(line).head(2)); }

Index Ledger::specimen_of(Index line) const { return whole(lines.row(line).tail(2)); }

Row Ledger::sizes(Index classes) const {
  Row counts = Row::Zero(classes);
  for (Index line = 0; line < size(); ++line) {
    ++counts[class_of(line)];
  }
  return counts;
}

Indices Ledger::lines_of(const MatRef& samples) const {
  std::multimap<std::uint64_t, Index> open;
  for (Index line = 0; line < size(); ++line) {
    open.emplace(fingerprint_of(line), line);
  }
  Indices found;
  for (const std::uint64_t print : fingerprints(samples)) {
    const auto [first, end] = open.equal_range(print);
    found.push_back(first != end ? open.extract(first).mapped() : -1);
  }
  return found;
}

void Ledger::enter(const MatRef& samples, const Indices& classes, const Indices& specimens) {
  Index line = size();
  lines.conservativeResize(line + std::ssize(classes) - std::ranges::count(classes, no_class),
                           width);
  for (std::size_t i = 0; const std::uint64_t print : fingerprints(samples)) {
    if (classes[i] != no_class) {
      lines.row(line++) << halves(static_cast<Index>(print)), static_cast<float>(classes[i]),
          halves(specimens.empty() ? 0 : specimens[i]);
    }
    ++i;
  }
}

void Ledger::erase_if(const std::function<bool(Index)>& goes) {
  Indices stay = all_indices(size());
  std::erase_if(stay, goes);
  lines = take_rows(lines, stay);
}

void Ledger::renumber(const Indices& renumbering) {
  for (float& number : lines.col(2)) {
    number = static_cast<float>(renumbering[static_cast<Index>(number)]);
  }
  erase_if([&](Index line) { return class_of(line) < 0; });
}

Index digest_of(const std::string& group) {
  Row bytes(group.size());
  std::ranges::transform(group, bytes.begin(), [](unsigned char byte) { return byte; });
  return group.starts_with('\n') ? 0 : static_cast<Index>(fingerprints(bytes)[0] / 2 + 1);
}

} // namespace vicinal
