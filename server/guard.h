// Who may ask what. Both checks throw HttpError.
#pragma once

#include <string>

#include "server/address.h"
#include "server/http.h"

namespace semcep::server {

class Guard {
 public:
  // `token` may be empty on loopback. Throws model::UsageError.
  Guard(const Address& address, std::string token);

  // For every request: keeps the pages of other sites out.
  void check_origin(const Request& request) const;
  // For every request that sees or changes a program.
  void check_token(const Request& request) const;

 private:
  std::string token_;
};

}  // namespace semcep::server
