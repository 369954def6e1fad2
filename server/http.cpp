#include "server/http.h"

#include <charconv>

namespace semcep::server {

using engine::Json;

Response json_response(const Json& body, int status) {
  return {status, "application/json", body.text + '\n'};
}

Response error_response(const HttpError& error, engine::JsonMembers more) {
  more.insert(more.begin(), {{"reason", error.what()}, {"hint", Json::or_null(error.hint)}});
  Response response = json_response(Json::object(more), error.status);
  if (error.status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  if (error.status == 429 || error.status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

std::vector<std::string> segments_of(std::string_view path) {
  std::vector<std::string> segments(1);
  for (std::size_t at = 0; at < path.size(); ++at) {
    unsigned char byte = 0;
    if (path[at] == '/') {
      segments.emplace_back();
    } else if (path[at] == '%' && at + 2 < path.size() &&
               std::from_chars(&path[at + 1], &path[at + 2] + 1, byte, 16).ptr > &path[at + 2]) {
      segments.back() += static_cast<char>(byte);
      at += 2;
    } else {
      segments.back() += path[at];
    }
  }
  return segments;
}

}  // namespace semcep::server
