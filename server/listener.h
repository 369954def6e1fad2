#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "server/address.h"
#include "server/http.h"

namespace semcep::server {

// Speaks HTTP/1.1, with a thread for each connection.
class Listener {
 public:
  using Handler = std::function<Response(const Request&)>;

  // Binds the address, and fills in its port if that is 0. Throws model::DataError.
  explicit Listener(Address& address);
  // Lets the responses that are under way finish, as far as their clients take them at once.
  ~Listener();

  // Takes connections until `stop` is set. What `handler` uses must outlive the listener.
  void serve(Handler handler, const std::atomic<bool>& stop);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace semcep::server
