#include "tools/pages/page.hpp"

#include "base/message.hpp"
#include "model/front_end.hpp"
#include "numeric/curves.hpp"
#include "tasks/prepare.hpp"
#include "tools/pages/thumbnails.hpp"

#include <set>

namespace vicinal {

std::string html_page(std::string_view body, std::string_view script, const Json& figures,
                      std::string_view policy) {
  std::string json;
  for (const char c : figures.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    json += c == '<' ? "\\u003c" : std::string(1, c); // so that no label can end the script element
  }
  std::string page =
#include "page.html.inc"
      ;
  std::string scripts =
#include "page.js.inc"
      ;
  scripts += script;
  page.insert(page.find("img-src"), policy);
  for (const auto& [mark, content] :
       {std::pair<std::string_view, std::string_view>("<!--body-->", body),
        {"/*script*/", scripts},
        {"/*figures*/", json}}) {
    page.replace(page.find(mark), mark.size(), content);
  }
  return page;
}

std::string shown_name(const Dataset& data, Index row) {
  return std::ssize(data.names) == data.samples.rows ? data.names[row] : concat("row ", row + 1);
}

std::vector<bool> learned_from(const Model& model, MatrixView samples) {
  const Task& task = task_of(model);
  const Queries queries(task, samples);
  const Mat given = interpolated_rows(mapped(queries.view()));
  const Mat own = task.kind->conformed(given).value_or(given);
  const Indices lines = task.ledger.lines_of(own);
  std::vector<bool> found;
  for (const Index row : among_kept(task, own)) {
    found.push_back(row >= 0 || lines[found.size()] >= 0);
  }
  return found;
}

std::string html_suggestions(const Dataset& data, const Indices& rows, const Labels& names,
                             const std::string& table,
                             const std::vector<std::array<std::string, 2>>& earlier) {
  const Thumbnails thumbnails(data, data.schema.image);
  Json samples = Json::array();
  for (Index k = 0; const Index row : rows) {
    samples.push_back({{"name", names[k++]}, {"view", thumbnails.sharp(data, row)}});
  }
  std::set classes(data.labels.begin(), data.labels.end());
  classes.erase("");
  return html_page("",
#include "suggestions.js.inc"
                   , {{"title", "Samples to label"},
                      {"look", thumbnails.description},
                      {"samples", samples},
                      {"classes", classes},
                      {"earlier", earlier},
                      {"table", table}});
}

} // namespace vicinal
