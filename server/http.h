// Requests and responses, apart from the library that carries them.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/json_text.h"

namespace semcep::server {

struct Request {
  std::string method;
  std::string path;  // as it was sent, without the query
  std::map<std::string, std::string> query;
  std::map<std::string, std::string> headers;  // by their names in lower case
  // Reads the body, of at most so many bytes. Call it once at most. Throws HttpError.
  std::function<std::string(std::size_t)> read_body;

  // Empty if it is absent.
  [[nodiscard]] std::string header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

// The way to a client that gets its response bit by bit.
struct Outflow {
  std::function<bool(std::string_view)> write;  // false once the client has gone, or has long read nothing
  std::function<bool()> is_open;
};

struct Response {
  int status = 200;
  std::string type;
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
  std::function<void(const Outflow&)> stream;  // in place of a body
};

struct HttpError : std::runtime_error {
  HttpError(int status, const std::string& reason, std::string hint = {})
      : std::runtime_error(reason), status(status), hint(std::move(hint)) {}

  int status;
  std::string hint;
};

Response json_response(const engine::Json& body, int status = 200);
Response error_response(const HttpError& error, engine::JsonMembers more = {});

// The parts between its slashes, percent-decoded.
std::vector<std::string> segments_of(std::string_view path);

}  // namespace semcep::server
