// Downloads, through libcurl.
#include "base/fail.hpp"
#include "io/encoder/services.hpp"

#include <curl/curl.h>

namespace vicinal {

std::optional<int> download(const std::string& url, const std::string& token, int patience,
                            const std::function<void(std::string_view)>& received) {
  struct Sink {
    const std::function<void(std::string_view)>& received;
    std::exception_ptr failure = {};
  } sink{received};
  const curl_write_callback write = [](char* bytes, std::size_t /*one*/, std::size_t size,
                                       void* to) -> std::size_t {
    auto& own = *static_cast<Sink*>(to);
    try {
      own.received({bytes, size});
      return size;
    } catch (...) { // it must not pass through curl's C frames
      own.failure = std::current_exception();
      return 0;
    }
  };
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  std::array<char, CURL_ERROR_SIZE> reason{};
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_ERRORBUFFER, reason.data());
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, write);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &sink);
  for (const auto& [option, value] : {std::pair<CURLoption, long>(CURLOPT_FOLLOWLOCATION, 1),
                                      {CURLOPT_MAXREDIRS, 10},
                                      {CURLOPT_FAILONERROR, 1},
                                      {CURLOPT_CONNECTTIMEOUT, patience},
                                      {CURLOPT_LOW_SPEED_LIMIT, 1},
                                      {CURLOPT_LOW_SPEED_TIME, patience}}) {
    curl_easy_setopt(curl.get(), option, value);
  }
  if (const char* certificates = std::getenv("SSL_CERT_FILE");
      certificates != nullptr && *certificates != '\0') {
    curl_easy_setopt(curl.get(), CURLOPT_CAINFO, certificates);
  }
  if (!token.empty()) {
    curl_easy_setopt(curl.get(), CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl.get(), CURLOPT_XOAUTH2_BEARER, token.c_str());
  }
  const CURLcode status = curl_easy_perform(curl.get());
  if (sink.failure) {
    std::rethrow_exception(sink.failure);
  }
  if (long refusal = 0; status == CURLE_HTTP_RETURNED_ERROR) {
    curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &refusal);
    return refusal;
  }
  if (status != CURLE_OK) {
    fail(reason.data());
  }
  return {};
}

} // namespace vicinal
