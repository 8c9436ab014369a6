// The library's ways to read.
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/ingest/onto_axis.hpp"
#include "io/ingest/read.hpp"
#include "io/ingest/readers.hpp"
#include "model/front_end.hpp"

#include <iostream>

namespace vicinal {
namespace {

/// Warnings go to the context's `notice`. A download must not happen unseen, even without one.
Dataset read_announced(Context context, const std::function<Reading()>& read) {
  const bool is_heard = static_cast<bool>(context.notice);
  if (!is_heard) {
    context.notice = [](std::string_view text) { std::clog << "vicinal: " << text << '\n'; };
  }
  const RunScope scope(context);
  Reading reading = read();
  for (const auto& [type, message] : reading.notes) {
    if (is_heard && type == Note::Type::warning) {
      announce(message.text());
    }
  }
  return std::move(reading.data);
}

Picture packed(const Frame& frame) {
  const auto [height, width, channels] = frame.shape;
  check_pixel_limit(height, width);
  const Index line = width * channels;
  const Index stride = frame.stride == 0 ? line : frame.stride;
  if (frame.pixels == nullptr || channels < 1 || channels > 4 || stride < line) {
    fail("a frame needs pixels, 1 to 4 channels, and a stride of at least its line");
  }
  const auto pixels = std::make_shared<Mask>(height * width, channels);
  for (Index y = 0; y < height; ++y) {
    std::copy_n(frame.pixels + y * stride, line, pixels->data() + y * line);
  }
  if (frame.bgr && channels >= 3) {
    pixels->col(0).swap(pixels->col(2));
  }
  // Cameras leave a fourth byte at 0, and nobody asks about a picture that shows nothing.
  if (channels % 2 == 0 && pixels->col(channels - 1).maxCoeff() == 0) {
    pixels->col(channels - 1).setConstant(255);
  }
  return {frame.shape, Picture::Depth::byte, {pixels, pixels->data()}};
}

/// One row shows too little to guess from, so the model's plan is its plan. A comma marks decimals
/// unless it marked thousands in training.
void collect_row(Collector& collector, const Record& row, const std::string& roles) {
  const std::vector<Column>& known = collector.model()->columns;
  TablePlan plan;
  plan.columns.resize(roles.size());
  for (std::size_t j = 0, k = 0; j < roles.size(); ++j) {
    plan.columns[j].role = roles[j] == 'f' ? Role::feature : Role::skip;
    const bool is_grouped = k < known.size() && known[k].grouped;
    const bool has_comma = row.cells[j].text.find(',') != std::string_view::npos;
    plan.columns[j].format = {is_grouped ? known[k].decimal : has_comma ? ',' : '.', is_grouped};
    k += roles[j] == 'f' ? 1 : 0;
  }
  Grid table = Grid::of({row});
  table.width = row.size();
  collect_table(collector, table, plan);
  collector.data.names = {std::to_string(row.line)};
}

/// How many of its cells are words where the model has numbers, or the other way round.
Index misfits(const Record& row, const std::string& roles, const std::vector<Column>& known) {
  Index count = 0;
  for (std::size_t j = 0, k = 0; j < roles.size(); k += roles[j++] == 'f' ? 1 : 0) {
    const bool is_category = k < known.size() && !known[k].categories.empty();
    count += roles[j] == 'f' && (is_category ? row.cells[j].is_numeral() : row.cells[j].is_word())
                 ? 1
                 : 0;
  }
  return count;
}

/// One of wavelengths would pass for a spectrum.
bool is_header(const Record& row, const Schema& schema) {
  const Labels texts = row.texts();
  const std::set<std::string_view> names(texts.begin(), texts.end());
  const Axis places = places_in(row.cells);
  const auto is_named = [&](const std::string& name) { return names.contains(name); };
  const auto is_placed = [&](double place) {
    return std::ranges::find(places, place) != places.end();
  };
  return (std::ssize(schema.feature_names) >= shortest_signal &&
          std::ranges::all_of(schema.feature_names, is_named)) ||
         (!schema.axis.empty() && std::ranges::all_of(schema.axis, is_placed));
}

/// What each cell is to the model, or nothing. Some programs end each cell with its separator.
std::string roles_in(const Record& row, const ReadOptions& options) {
  const Schema& schema = options.expected.value().schema;
  if (schema.frame > 0 && row.size() >= PowerSpectra::fewest_points &&
      source_columns(schema, row.size()).empty() &&
      std::ranges::none_of(row.cells, &GridCell::is_word)) { // a recording, of any length
    const bool trails = row.cells.back().empty() && (row.size() - 1) % schema.channels == 0;
    return std::string(row.size() - 1, 'f') + (trails ? '-' : 'f');
  }
  const auto roles_of = [&](Index width) {
    return suits_model(options, width) ? std::string(width, 'f') : source_columns(schema, width);
  };
  const std::string whole = roles_of(row.size());
  const std::string cut =
      row.size() > 0 && row.cells.back().empty() ? roles_of(row.size() - 1) : "";
  if (whole.empty() || cut.empty() || whole.back() != 'f') {
    return whole.empty() && !cut.empty() ? cut + '-' : whole;
  }
  const Index lead = misfits(row, cut, schema.columns) - misfits(row, whole, schema.columns);
  if (lead == 0) {
    fail("the row ends in a separator, which may stand before a gap or before nothing; write NA "
         "for a gap, or take the separator off");
  }
  return lead > 0 ? whole : cut + '-';
}

} // namespace

Dataset read_dataset(const fs::path& path, const ReadOptions& options) {
  return read_announced({}, [&] { return read_all({path}, options); });
}

std::string plan_dataset(const fs::path& path, const ReadOptions& options) {
  PlanFile plan;
  read_announced({}, [&] {
    Reading reading = read_all({path}, options);
    plan = reading.plan;
    return reading;
  });
  return plan_json(plan, options);
}

Matrix read_for(const Model& model, const fs::path& path, ReadOptions options,
                const Context& context) {
  options.expected = expected_by(model);
  return read_announced(context, [&] { return read_all({path}, options); }).samples;
}

Reading read_rows(MatrixView rows, const ReadOptions& options) {
  return collect(options, [&](Collector& collector) {
    const Schema& schema = collector.data.schema = options.expected.value().schema;
    const bool has_axis = !schema.axis.empty();
    const Axis& own = rows.cols == std::ssize(schema.whole_axis) ? schema.whole_axis : schema.axis;
    collector.expect(rows.rows, has_axis && rows.cols == std::ssize(own) ? std::ssize(schema.axis)
                                                                         : rows.cols);
    std::optional<OntoAxis> onto;
    if (has_axis) {
      onto.emplace(collector, own, collector.units_of("", ""));
    }
    for (Index i = 0; i < rows.rows; ++i) {
      std::vector<double> row(rows.row(i).begin(), rows.row(i).end());
      for (std::size_t j = 0; j < schema.columns.size() && row.size() == schema.columns.size();
           ++j) {
        const auto code = static_cast<float>(schema.columns[j].gap_code);
        row[j] = code != 0 && row[j] == code ? NAN : row[j];
      }
      onto ? onto->add(row, {}, {}) : collector.add(row, {});
    }
  });
}

std::optional<Reading> read_row(const std::string& line, Index number, const ReadOptions& options) {
  std::optional<Record> numbers;
  for (const char separator : {';', '\t', ',', ' '}) {
    if (separator != ' ' && line.find(separator) == std::string::npos) {
      continue;
    }
    Record row = split_line(line, separator);
    row.line = number;
    if (const std::string roles = roles_in(row, options); !roles.empty()) {
      if (is_header(row, options.expected->schema)) {
        fail("this is a header, and a stream takes only rows; leave it out");
      }
      return collect(options, [&](Collector& collector) { collect_row(collector, row, roles); });
    }
    numbers = !numbers && std::ranges::none_of(row.cells, &GridCell::is_word) ? row : numbers;
  }
  if (numbers) {
    Collector(options).expect(1, numbers->size());
  }
  return {};
}

Matrix read_for(const Model& model, MatrixView rows, ReadOptions options, const Context& context) {
  options.expected = expected_by(model);
  return read_announced(context, [&] { return read_rows(rows, options); }).samples;
}

Matrix read_for(const Model& model, const Frame& frame, const Context& context) {
  ReadOptions options{.expected = expected_by(model)};
  Schema& schema = options.expected->schema;
  if (!schema.columns.empty() || !schema.axis.empty() || schema.channels > 0) {
    fail("a frame is a picture, and the model was trained on other samples; give it rows");
  }
  // A fit may have found by itself that its rows are pictures.
  schema.image = schema.image || schema.encoder ? schema.image : task_of(model).kind->picture();
  options.resize = schema.image;
  const SampleFiles files{{.path = "the frame", .picture = [&] { return packed(frame); }}};
  const auto fill = [&](Collector& collector) { collect_pictures(collector, files); };
  return read_announced(context, [&] { return collect(options, fill); }).samples;
}

} // namespace vicinal
