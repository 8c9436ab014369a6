#include "io/formats/grid.hpp"

#include "base/message.hpp"

namespace vicinal {

Record Record::of(const Labels& texts, Index line) {
  Record row{{}, line};
  for (const std::string& text : texts) {
    row.cells.push_back({text});
  }
  return row;
}

Record Record::kept() const {
  if (storage) {
    return *this;
  }
  const auto text = std::make_shared<std::string>();
  for (const GridCell& cell : cells) {
    *text += cell.text;
  }
  Record copy{cells, line, text};
  for (const char* next = text->data(); GridCell & cell : copy.cells) {
    cell.text = {next, cell.text.size()};
    next += cell.text.size();
  }
  return copy;
}

Labels Record::texts() const {
  Labels all;
  std::ranges::transform(cells, std::back_inserter(all), &GridCell::spelled);
  return all;
}

Grid Grid::of(std::vector<Record> rows, std::shared_ptr<const void> owner) {
  const auto held = std::make_shared<const std::vector<Record>>(std::move(rows));
  return {.open = [held, owner = std::move(owner)]() -> Records {
            return [held, owner, next = held->begin()]() mutable {
              return next == held->end() ? nullptr : &*next++;
            };
          },
          .rows = std::ssize(*held)};
}

void Grid::for_each(const std::function<void(const Record&)>& step) const {
  const Records next = open();
  for (const Record* row = next(); row != nullptr; row = next()) {
    step(*row);
  }
}

std::vector<Record> Grid::first_rows(Index most_rows, Index most_cells) const {
  constexpr Index fewest_rows = 8; // however wide they are
  std::vector<Record> first;
  const Records next = open();
  for (const Record* row = nullptr;
       std::ssize(first) < most_rows && (most_cells > 0 || std::ssize(first) < fewest_rows) &&
       (row = next()) != nullptr;
       most_cells -= row->size()) {
    first.push_back(row->kept());
  }
  return first;
}

std::string Grid::describe(Index column) const {
  return names.empty() || names[column].empty()
             ? concat("column ", column + 1)
             : concat("'", names[column], "' (column ", column + 1, ")");
}

} // namespace vicinal
