// The native command, which serves the app through cpp-httplib.
#include "base/fail.hpp"
#include "command.hpp"
#include "system/pictures.hpp"

#include <filesystem>
#include <httplib.h>

namespace {

using namespace vicinal::cli;

void respond(const Handler& handle, const httplib::Request& from, httplib::Response& to,
             const httplib::ContentReader* reader) {
  const auto length = from.get_header_value<std::uint64_t>("Content-Length");
  const auto body = [&] {
    std::string bytes;
    const auto add = [&](const char* more, std::size_t size) {
      return bytes.append(more, size).size() <= length;
    };
    if (reader != nullptr && length > 0 && (from.is_multipart_form_data() || !(*reader)(add))) {
      vicinal::fail("the request was cut short");
    }
    return bytes;
  };
  const auto found = std::make_shared<Response>(handle({from.path,
                                                        {from.params.begin(), from.params.end()},
                                                        from.get_header_value("Host"),
                                                        from.get_header_value("Origin"),
                                                        length,
                                                        body}));
  to.status = found->status;
  if (!found->body.empty()) { // by a provider, or the library would spend seconds compressing it
    to.set_content_provider(
        found->body.size(), found->type,
        [found](std::size_t at, std::size_t size, httplib::DataSink& sink) {
          const std::string_view part =
              std::string_view(found->body).substr(std::min(at, found->body.size()), size);
          return !part.empty() && sink.write(part.data(), part.size());
        });
  }
}

int serve(const Handler& handle) {
  const auto server = std::make_shared<httplib::Server>();
  const auto headers = response_headers();
  server->set_default_headers({headers.begin(), headers.end()})
      .set_socket_options([](socket_t /*socket*/) {}) // by default others may share the port
      .set_keep_alive_max_count(1)                    // a refused request's body is left unread
      .set_payload_max_length(std::size_t{1} << 30)
      .set_tcp_nodelay(true)
      .Get(".*", [=](const httplib::Request& from,
                     httplib::Response& to) { respond(handle, from, to, nullptr); })
      .Post(".*",
            [=](const httplib::Request& from, httplib::Response& to,
                const httplib::ContentReader& reader) { respond(handle, from, to, &reader); });
  const int port = server->bind_to_any_port("127.0.0.1");
  if (port < 0) {
    vicinal::fail("cannot listen on 127.0.0.1");
  }
  std::thread([server] { server->listen_after_bind(); }).detach();
  return port;
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a handler compiles a pattern, but a fixed one
int main(int argc, char** argv) {
  vicinal::own_libvips();
  std::error_code no_proc;
  const std::string self = std::filesystem::canonical("/proc/self/exe", no_proc);
  return run_command({argv, argv + argc}, {{no_proc ? *argv : self}, serve});
}
