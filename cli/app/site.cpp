#include "site.hpp"

#include "base/atomic_write.hpp"
#include "base/fail.hpp"
#include "base/reach.hpp"
#include "io/formats/files.hpp"
#include "tools/pages/page.hpp"

#include <fmt/format.h>
#include <fstream>
#include <random>

namespace vicinal::cli {
namespace {

constexpr std::uint64_t most_request_bytes = std::uint64_t{256} << 20U;
constexpr std::uint64_t most_uploaded_bytes = std::uint64_t{4} << 30U;

fs::path private_folder() {
  std::string name = fs::canonical(fs::temp_directory_path()) / "vicinal-app-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    fail<FileError>("cannot make ", name, ": ", std::generic_category().message(errno));
  }
  return name;
}

/// Compares in constant time, so that the time does not tell where a guess went wrong.
bool is_same_secret(const std::string& one, const std::string& other) {
  unsigned differences = one.size() == other.size() ? 0 : 1;
  for (std::size_t k = 0; k < std::min(one.size(), other.size()); ++k) {
    differences |= static_cast<unsigned>(one[k] ^ other[k]);
  }
  return differences == 0;
}

std::string parameter(const Request& request, const char* name) {
  return request.query.contains(name) ? request.query.at(name) : "";
}

Response as_json(const Json& json) {
  return {200, json.dump(-1, ' ', false, Json::error_handler_t::replace), "application/json"};
}

/// The path that a request names from that folder. Throws unless it stays inside.
fs::path named_in(const fs::path& folder, const Request& request) {
  const std::string name = parameter(request, "path");
  if (name.find('\0') != std::string::npos || !lies_within(folder / name, folder)) {
    fail<OptionError>(name, " lies outside the app's folder");
  }
  return folder / name;
}

Json listing(const fs::path& folder) {
  constexpr std::size_t most_listed = 400;
  Json entries = Json::array();
  std::vector<fs::path> all = sorted_entries(folder);
  std::erase_if(all, [](const fs::path& path) {
    return path.filename().string().starts_with('.') || !lies_within(path, ".");
  });
  std::ranges::stable_partition(all, [](const fs::path& path) { return is_directory(path); });
  for (const fs::path& path : all | std::views::take(most_listed)) {
    entries.push_back({{"name", path.filename().string()}, {"is_folder", is_directory(path)}});
  }
  return {{"entries", entries}, {"more", all.size() - entries.size()}};
}

/// A name for a model that no file has yet.
std::string model_name(const std::string& stem) {
  std::string name = stem + ".vicinal";
  for (int k = 2; exists(fs::symlink_status(name)); ++k) {
    name = concat(stem, "-", k, ".vicinal");
  }
  return name;
}

/// Changes when the file changes, or any below the folder. It is empty if there is no such path.
std::string stamp_of(const fs::path& path) {
  std::error_code absent;
  const auto hash_of = [&](const fs::path& own) {
    return std::hash<std::string>()(
        concat(own.string(), " ", fs::file_size(own, absent), " ",
               fs::last_write_time(own, absent).time_since_epoch().count()));
  };
  std::size_t sum = fs::is_regular_file(path, absent) ? hash_of(path) : 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
           path, fs::directory_options::skip_permission_denied, absent)) {
    // Teaching writes a model, which may lie among the samples.
    const bool counts = entry.is_regular_file(absent) && entry.path().extension() != ".vicinal" &&
                        !entry.path().filename().string().starts_with('.');
    sum += counts ? hash_of(entry.path()) : 0;
  }
  return sum == 0 ? "" : std::to_string(sum);
}

} // namespace

Site::Site(const Labels& launcher, std::string model)
    : scratch(private_folder()), model_(std::move(model)), jobs_(launcher, scratch) {
  for (std::random_device entropy; token_.size() < 32;) {
    token_ += fmt::format("{:08x}", entropy());
  }
  fs::create_directory(scratch / "dropped");
  fs::create_directory(scratch / "pages");
}

std::string Site::open(int port) {
  port_ = port;
  return concat("http://127.0.0.1:", port, "/?token=", token_);
}

void Site::close() {
  port_ = 0;
  jobs_.cancel();
  std::error_code ignored;
  fs::remove_all(scratch, ignored);
}

Response Site::operator()(const Request& request) {
  // Another site may have its name lead here, or have the browser post here.
  const std::string host = concat("127.0.0.1:", port_.load());
  if (port_ == 0 || request.host != host ||
      !(request.origin.empty() || request.origin == "http://" + host) ||
      !is_same_secret(parameter(request, "token"), token_)) {
    return {403, "open the whole address that vicinal app printed"};
  }
  if (request.length > most_request_bytes) {
    return {413, concat("the file has over ", most_request_bytes >> 20U,
                        " MB; put it in the app's folder, and pick it there")};
  }
  try {
    return route(request);
  } catch (const std::exception& error) {
    return {400, error.what()};
  }
}

Response Site::route(const Request& request) {
  const std::string& path = request.path;
  if (path == "/") {
    return page();
  }
  if (path == "/files") {
    return as_json(listing(named_in(".", request)));
  }
  if (path == "/name") {
    return as_json(model_name(named_in(".", request).filename()));
  }
  if (path == "/stamp") {
    const bool is_dropped = parameter(request, "path").starts_with(scratch.string());
    return as_json(stamp_of(named_in(is_dropped ? scratch : ".", request)));
  }
  if (path == "/upload") {
    return upload(request);
  }
  if (path == "/report") {
    return {200, ByteSource(named_in(scratch / "pages", request)).read(Index{1} << 31),
            "text/html; charset=utf-8"};
  }
  if (path == "/run") {
    return as_json(jobs_.run(parameter(request, "key"), Json::parse(request.body())));
  }
  if (path == "/cancel") {
    jobs_.cancel();
    return as_json(true);
  }
  if (path == "/state") {
    const std::string given = request.body();
    const std::scoped_lock lock(mutex_);
    state_ = given.empty() ? state_ : given;
    return {200, given.empty() ? state_ : "true", "application/json"};
  }
  return {404, "there is no such page"};
}

Response Site::page() const {
  const std::string body =
#include "app.html.inc"
      ;
  std::string script =
#include "app_work.js.inc"
      ;
  script +=
#include "app_view.js.inc"
      ;
  const Json figures{{"title", "Vicinal"},
                     {"folder", fs::current_path().string()},
                     {"scratch", scratch.string()},
                     {"model", model_}};
  return {200, html_page(body, script, figures, "connect-src 'self'; frame-src 'self'; "),
          "text/html; charset=utf-8"};
}

Response Site::upload(const Request& request) {
  const fs::path path = named_in(scratch / "dropped", request).lexically_normal();
  if ((uploaded_ += request.length) > most_uploaded_bytes) {
    uploaded_ -= request.length;
    return {413, concat("the app takes ", most_uploaded_bytes >> 30U,
                        " GB of dropped files; put these in its folder, and pick them there")};
  }
  const std::string bytes = request.body();
  create_directories(path.parent_path());
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    fail<FileError>("cannot write ", path.string(), ": ", std::generic_category().message(errno));
  }
  return as_json(path.string());
}

} // namespace vicinal::cli
