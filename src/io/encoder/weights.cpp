#include "io/encoder/weights.hpp"

#include "base/atomic_write.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/encoder/services.hpp"
#include "io/formats/text.hpp"

#include <fstream>
#include <set>
#include <thread>

namespace vicinal {
namespace {

constexpr const char* publisher = "facebook/dinov2-small";
constexpr const char* revision = "ed25f3a31f01632728cabb09d1542f84ab7b0056";
constexpr const char* weights_file = "model.safetensors";
constexpr Index weights_size = 88'249'960;

std::string variable(const char* name, const std::string& otherwise = {}) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

/// A path that was set in quotes still has its tilde.
fs::path expanded(const std::string& path) {
  return path.starts_with("~/") ? variable("HOME", ".") + path.substr(1) : path;
}

fs::path user_cache() { return expanded(variable("XDG_CACHE_HOME", "~/.cache")); }

fs::path cached_weights() {
  const fs::path hub = expanded(
      variable("HF_HUB_CACHE",
               variable("HUGGINGFACE_HUB_CACHE",
                        variable("HF_HOME", (user_cache() / "huggingface").string()) + "/hub")));
  return hub / "models--facebook--dinov2-small" / "snapshots" / revision / weights_file;
}

bool is_offline() {
  const std::set<std::string> yes{"1", "on", "yes", "true"};
  return yes.contains(lower_case(variable("HF_HUB_OFFLINE", variable("TRANSFORMERS_OFFLINE"))));
}

/// A cache lies outside what the app may read of the user's.
std::string bytes_in(const fs::path& file) {
  std::string bytes(fs::is_regular_file(file) ? fs::file_size(file) : 0, '\0');
  bytes.resize(
      std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

/// A cache that cannot be written only costs time.
void try_to_keep(const fs::path& file, const std::string& bytes) {
  try {
    fs::create_directories(file.parent_path());
    write_atomically(file, [&](std::ostream& out) { out << bytes; });
  } catch (const FileError&) {
  } catch (const fs::filesystem_error&) {
  }
}

fs::path own_cache() { return user_cache() / "vicinal"; }

/// Networks and embeddings may be private, so only their owner may enter the folders.
void keep_privately(const fs::path& file, const std::string& bytes) {
  std::error_code unwritable;
  fs::create_directories(file.parent_path(), unwritable);
  for (fs::path folder = file; folder != own_cache();) {
    folder = folder.parent_path();
    fs::permissions(folder, fs::perms::owner_all, unwritable);
  }
  try_to_keep(file, bytes);
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write, unwritable);
}

/// A library that refused it as a header would quote it in its error.
std::string hub_token() {
  std::string token = variable("HF_TOKEN");
  token.erase(token.find_last_not_of(" \t\r\n") + 1).erase(0, token.find_first_not_of(" \t\r\n"));
  if (!std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; })) {
    fail("HF_TOKEN holds a character that no token has");
  }
  return token;
}

/// A hub that is busy is asked again, after longer and longer waits.
void with_retries(const std::function<std::optional<int>()>& request) {
  constexpr int longest_wait = 8;
  const std::set busy{429, 502, 503, 504};
  for (int seconds = 1; const auto refusal = request(); seconds *= 2) {
    if (seconds > longest_wait || !busy.contains(*refusal)) {
      fail("the server answered with the status ", *refusal);
    }
    announce(concat("the hub is busy; trying again in ", seconds, " s"));
    std::this_thread::sleep_for(std::chrono::seconds(seconds));
    check_stop();
  }
}

std::string downloaded_weights() {
  std::string endpoint = variable("HF_ENDPOINT", "https://huggingface.co");
  endpoint.erase(endpoint.find_last_not_of('/') + 1);
  const std::string url =
      concat(endpoint, "/", publisher, "/resolve/", revision, "/", weights_file);
  const Message by_hand("save ", url, " in a folder, and give ", Hint{"encoder", "FOLDER"});
  if (is_offline()) {
    fail<FileError>(dinov2_name, " is not in ", cached_weights().parent_path().string(),
                    ", and HF_HUB_OFFLINE forbids a download; unset that, or ", by_hand);
  }
  announce(concat("downloading ", dinov2_name, " (88 MB, Apache-2.0) from ", endpoint, " to ",
                  cached_weights().parent_path().string()));
  std::string bytes;
  const auto patience = static_cast<int>(
      std::clamp(parse_number(variable("HF_HUB_DOWNLOAD_TIMEOUT")).value_or(30), 1.0, 1e6));
  const auto received = [&](std::string_view piece) {
    check_stop();
    bytes += piece;
    if (std::ssize(bytes) > weights_size) {
      fail("the file is too long");
    }
    report_progress("downloading", std::ssize(bytes), weights_size);
  };
  // Neither libcurl nor urllib has an option to try again.
  constexpr int most_tries = 3;
  for (int tries = 1;; ++tries) {
    try {
      bytes.clear();
      with_retries([&] { return download(url, hub_token(), patience, received); });
      if (sha256(bytes) != dinov2_sha256) {
        fail(std::ssize(bytes) < weights_size ? "it was cut short" : "its SHA-256 is wrong");
      }
      return bytes;
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      if (tries == most_tries || bytes.empty() || std::ssize(bytes) >= weights_size) {
        fail<FileError>("the download of ", dinov2_name, " failed (", error.what(),
                        "); try again, or ", by_hand);
      }
      announce("the download broke off; trying again");
    }
  }
}

/// An ONNX file, after the files beside it in which it keeps weights.
std::vector<fs::path> parts_of(const fs::path& file) {
  const std::string graph = bytes_in(file);
  const std::string_view key = "\x0A\x08location\x12"; // of a tensor's external data
  std::set<fs::path> names;
  for (std::size_t at = 0;
       (at = graph.find(key, at)) != std::string::npos && (at += key.size()) < graph.size();) {
    names.insert(
        fs::path(graph.substr(at + 1, static_cast<unsigned char>(graph[at]))).lexically_normal());
  }
  std::vector<fs::path> parts;
  for (const fs::path& name : names) {
    if (name != name.filename() || !fs::is_regular_file(file.parent_path() / name)) {
      fail<FileError>(file.string(), " keeps weights in ", name.string(),
                      ", which is no file beside it; put that there, or save the network as one");
    }
    parts.push_back(file.parent_path() / name);
  }
  parts.push_back(file);
  return parts;
}

fs::path folder_for(const std::string& sha256) {
  if (sha256.size() != 64 || sha256.find_first_not_of("0123456789abcdef") != std::string::npos) {
    fail("the model's description of its encoder is malformed; train it again");
  }
  return own_cache() / "encoders" / sha256;
}

} // namespace

std::string dinov2_weights(const fs::path& folder) {
  std::string bytes = bytes_in(folder.empty() ? cached_weights() : folder / weights_file);
  const bool sound = sha256(bytes) == dinov2_sha256;
  if (!sound && !folder.empty()) {
    fail((folder / weights_file).string(), " is not there, or is not ", publisher,
         "'s at revision ", revision, "; download it again");
  }
  if (!sound) {
    bytes = downloaded_weights();
  }
  if (!sound || !fs::exists(cached_weights())) {
    try_to_keep(cached_weights(), bytes);
  }
  return bytes;
}

std::string onnx_sha256(const fs::path& file) {
  std::string bytes = bytes_in(file);
  for (const fs::path& part : parts_of(file)) {
    bytes += part != file ? bytes_in(part) : "";
  }
  return sha256(bytes);
}

void keep_onnx(const fs::path& file, const std::string& sha256) {
  for (const fs::path& part : kept_onnx(sha256) ? std::vector<fs::path>() : parts_of(file)) {
    keep_privately(folder_for(sha256) / part.filename(), bytes_in(part));
  }
}

std::optional<fs::path> kept_onnx(const std::string& sha256) {
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(folder_for(sha256), absent)) {
    try {
      if (onnx_sha256(file) == sha256) {
        return file;
      }
    } catch (const FileError&) { // a copy that lacks a part counts as none
    }
  }
  return std::nullopt;
}

std::string remembered(std::string_view key, const std::function<std::string()>& make) {
  const fs::path file = own_cache() / "embeddings" / sha256(key);
  // A checksum leads, so a file that is damaged counts as none.
  if (const std::string kept = bytes_in(file);
      kept.size() > 64 && kept.starts_with(sha256(kept.substr(64)))) {
    return kept.substr(64);
  }
  std::string made = make();
  keep_privately(file, sha256(made) + made);
  return made;
}

} // namespace vicinal
