#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

// All that the app asks of an HTTP server.
namespace vicinal::cli {

struct Request {
  std::string path;
  std::map<std::string, std::string> query;
  /// The Host and Origin headers. Each is empty if it was not sent.
  std::string host;
  std::string origin;
  /// As it declares. The `body` is read only if it is called, and is no longer than that.
  std::uint64_t length = 0;
  std::function<std::string()> body = {};
};

struct Response {
  int status;
  std::string body;
  std::string type = "text/plain; charset=utf-8";
};

/// The address holds the token, so it may be neither kept nor passed on.
inline std::map<std::string, std::string> response_headers() {
  return {{"Cache-Control", "no-store"},
          {"Referrer-Policy", "same-origin"},
          {"X-Content-Type-Options", "nosniff"},
          {"X-Frame-Options", "SAMEORIGIN"}};
}

using Handler = std::function<Response(const Request&)>;
/// Starts to answer GET and POST on a free port of 127.0.0.1, which it returns. Its threads live as
/// long as the process.
using Serve = std::function<int(const Handler&)>;

} // namespace vicinal::cli
