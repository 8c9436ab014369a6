// The command in the wheel, which serves the app through Python's HTTP server.
#include "command.hpp"

#include "base/fail.hpp"
#include "shared.hpp"

#include <iostream>

namespace vicinal::python {
namespace {

int serve(const cli::Handler& handle) {
  const auto answer = [handle](const std::string& path,
                               const std::map<std::string, std::string>& query,
                               const std::string& host, const std::string& origin,
                               std::uint64_t length, const nb::callable& read) {
    const auto body = [&] {
      const nb::gil_scoped_acquire gil;
      const auto bytes = nb::cast<nb::bytes>(read());
      if (bytes.size() < length) {
        fail("the request was cut short");
      }
      return std::string(bytes.c_str(), bytes.size());
    };
    const cli::Response found = [&] {
      const nb::gil_scoped_release released;
      return handle({path, query, host, origin, length, body});
    }();
    auto headers = cli::response_headers();
    headers["Content-Type"] = found.type;
    return std::tuple(found.status, headers, nb::bytes(found.body.data(), found.body.size()));
  };
  const nb::gil_scoped_acquire gil;
  return nb::cast<int>(
      nb::module_::import_("vicinal._server").attr("serve")(nb::cpp_function(answer)));
}

Labels words_of(const std::vector<nb::bytes>& given) {
  Labels words;
  std::ranges::transform(given, std::back_inserter(words), &nb::bytes::c_str);
  return words;
}

} // namespace

void bind_command(nb::module_& module) {
  module.def("run_command",
             [](const std::vector<nb::bytes>& given, const std::vector<nb::bytes>& launcher) {
               const Labels words = words_of(given);
               const cli::Program program{words_of(launcher), serve};
               const nb::gil_scoped_release released;
               const int status = cli::run_command(words, program);
               std::cout.flush();
               return status;
             });
}

} // namespace vicinal::python
