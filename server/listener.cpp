// cpp-httplib reads and writes the messages. The connections are ours: its own loop has a fixed pool that
// streams would use up, polls while idle, bounds no head, and takes an unread body for the next request.
#include "server/listener.h"

#include <cerrno>
#include <list>
#include <system_error>
#include <thread>

#include <httplib.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "model/diagnostic.h"
#include "model/lexical.h"
#include "model/text.h"
#include "server/socket.h"

namespace semcep::server {
namespace {

constexpr std::size_t kMostConnections = 512;
constexpr std::size_t kLongestHead = std::size_t{64} << 10;
constexpr Socket::Seconds kIdleTime(30);
constexpr Socket::Seconds kHeadTime(10);
constexpr Socket::Seconds kBodyTime(60);
constexpr std::chrono::milliseconds kGlance(50);

class SocketStream final : public httplib::Stream {
 public:
  explicit SocketStream(Socket& socket) : socket_(socket) {}

  [[nodiscard]] bool is_readable() const override { return socket_.await_input(); }
  [[nodiscard]] bool is_writable() const override { return true; }
  ssize_t read(char* out, std::size_t size) override {
    const ssize_t got = socket_.read(out, size);
    for (ssize_t at = std::max<ssize_t>(0, got - 4); at < got; ++at)
      tail_ = tail_ << 8 | static_cast<unsigned char>(out[at]);
    return got;
  }
  ssize_t write(const char* bytes, std::size_t size) override { return socket_.write({bytes, size}); }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  // The library wants it only to refuse one that `select` could not watch.
  [[nodiscard]] socket_t socket() const override { return INVALID_SOCKET; }

  [[nodiscard]] bool is_after_empty_line() const { return tail_ == 0x0D0A0D0A; }

 private:
  Socket& socket_;
  std::uint32_t tail_ = 0;  // the last four bytes that were read
};

// One request and its response.
struct Exchange {
  Socket& socket;
  const SocketStream& stream;
  bool is_read = false;  // to its end, so that another may follow
};

// The library's handlers have no argument for it.
thread_local Exchange* exchange = nullptr;

bool is_chunked(const httplib::Request& request) { return request.has_header("Transfer-Encoding"); }

std::size_t length_of(const httplib::Request& request) {
  if (is_chunked(request)) {
    if (request.has_header("Content-Length") ||
        !model::equal_ignoring_case(request.get_header_value("Transfer-Encoding"), "chunked"))
      throw HttpError(400, "a body has a Content-Length, or is chunked");
    return 0;
  }
  if (!request.has_header("Content-Length")) return 0;
  const auto length = model::parse_integer(request.get_header_value("Content-Length"));
  if (length.value_or(-1) < 0 || request.get_header_value_count("Content-Length") > 1)
    throw HttpError(400, "the Content-Length is not one number of bytes");
  return *length;
}

std::string read_body(const httplib::Request& request, const httplib::ContentReader& reader,
                      std::size_t most) {
  if (exchange->is_read) return {};
  if (request.is_multipart_form_data())
    throw HttpError(415, "a form is not taken", "send the text itself, as curl --data-binary does");
  // The library would take a compressed body that is cut short for a whole one.
  if (request.has_header("Content-Encoding"))
    throw HttpError(415, "a body is sent without a Content-Encoding");
  std::string body;
  bool fits = length_of(request) <= most;
  exchange->socket.allow(2 * most + kLongestHead, kBodyTime);
  exchange->is_read = fits && reader([&](const char* bytes, std::size_t size) {
                        fits = size <= most - body.size();
                        if (fits) body.append(bytes, size);
                        return fits;
                      });
  if (!fits) throw HttpError(413, "the body has more than the " + model::counted(most, "byte") + " allowed");
  // At a chunk that is longer than it said, the library stops and reports success.
  if (is_chunked(request) && !exchange->stream.is_after_empty_line()) exchange->is_read = false;
  if (!exchange->is_read) throw HttpError(400, "the body is cut short, too slow or wrongly encoded");
  return body;
}

Request request_of(const httplib::Request& given, const httplib::ContentReader* reader) {
  Request request{given.method,
                  given.target.substr(0, given.target.find_first_of("?#")),
                  {given.params.begin(), given.params.end()}};
  for (const auto& [name, value] : given.headers) {
    std::string& kept = request.headers[model::lowered(name)];
    kept.append(kept.empty() ? "" : ", ").append(value);
  }
  request.read_body = [&given, reader](std::size_t most) {
    return reader != nullptr ? read_body(given, *reader, most) : "";
  };
  return request;
}

void fill(httplib::Response& out, Response response) {
  out.status = response.status;
  for (const auto& [name, value] : response.headers) out.set_header(name, value);
  if (!response.stream) {
    if (!response.type.empty()) out.set_content(response.body, response.type);
    return;
  }
  exchange->is_read = false;
  out.set_chunked_content_provider(
      response.type, [stream = std::move(response.stream)](std::size_t, httplib::DataSink& sink) {
        bool is_sound = true;
        stream({[&](std::string_view text) { return is_sound = sink.write(text.data(), text.size()); },
                [] { return exchange->socket.has_peer(); }});
        if (is_sound) sink.done();
        return is_sound;
      });
}

void explain_own_error(const httplib::Request& /*request*/, httplib::Response& response) {
  if (!response.body.empty()) return;
  const char* const reason = response.status == 414   ? "the address is too long"
                             : response.status == 416 ? "the Range is malformed"
                                                      : "this is no HTTP request, or its head is too long";
  fill(response, error_response(HttpError(response.status, reason)));
}

void say_if_last(const httplib::Request& /*request*/, httplib::Response& response) {
  response.headers.erase("Keep-Alive");
  if (!exchange->is_read && !response.has_header("Connection")) response.set_header("Connection", "close");
}

// No response is compressed or cut to a range, and no route goes by the library's regular expressions.
void simplify(httplib::Request& request) {
  request.headers.erase("Accept-Encoding");
  request.ranges.clear();
  request.path = "/";
}

}  // namespace

class Listener::Implementation : httplib::Server {
 public:
  explicit Implementation(Address& address) {
    // By default a second service would share the port.
    set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    errno = EADDRNOTAVAIL;
    if (address.port == 0)
      address.port = std::max(0, bind_to_any_port(address.host));
    else
      bind_to_port(address.host, address.port);
    if (svr_sock_ == INVALID_SOCKET || ::listen(svr_sock_, SOMAXCONN) != 0) {
      const std::string cause = std::generic_category().message(errno);
      throw model::DataError("cannot listen on " + address.text() + ": " + cause,
                             "choose another with --listen");
    }
    fcntl(svr_sock_, F_SETFL, O_NONBLOCK);
    closing_ = eventfd(0, EFD_CLOEXEC);
    route_all();
  }

  ~Implementation() override {
    eventfd_write(closing_, 1);
    connections_.clear();
    close(closing_);
    close(svr_sock_);
  }

  void serve(Listener::Handler handler, const std::atomic<bool>& stop) {
    handler_ = std::move(handler);
    while (!stop) {
      connections_.remove_if([](const Connection& connection) { return connection.has_ended.load(); });
      pollfd listening{svr_sock_, POLLIN};
      if (poll(&listening, 1, kGlance.count()) > 0 && !accept_one()) std::this_thread::sleep_for(kGlance);
    }
  }

 private:
  struct Connection {
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  void route_all() {
    const HandlerWithContentReader with_body = [this](const auto& request, auto& response,
                                                      const auto& reader) {
      answer(request, response, &reader);
    };
    Post("/", with_body);
    Put("/", with_body);
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      if (request.method == "POST" || request.method == "PUT") return HandlerResponse::Unhandled;
      answer(request, response, nullptr);
      return HandlerResponse::Handled;
    });
    set_error_handler(httplib::Server::Handler(explain_own_error));
    set_post_routing_handler(say_if_last);
  }

  void answer(const httplib::Request& request, httplib::Response& response,
              const httplib::ContentReader* reader) {
    try {
      exchange->is_read = length_of(request) == 0 && !is_chunked(request);
      fill(response, handler_(request_of(request, reader)));
    } catch (const HttpError& error) {
      fill(response, error_response(error));
    } catch (const std::exception& failure) {
      fill(response, error_response(HttpError(500, failure.what())));
    }
  }

  // False if it has to wait for a connection to end; the client waits in the backlog meanwhile.
  bool accept_one() {
    if (connections_.size() == kMostConnections) return false;
    const int file = accept4(svr_sock_, nullptr, nullptr, SOCK_CLOEXEC);
    if (file < 0) return false;
    Connection& connection = connections_.emplace_back();
    try {
      connection.thread = std::jthread([this, file, &connection] {
        converse(file);
        connection.has_ended = true;
      });
    } catch (const std::system_error&) {
      close(file);
      connections_.pop_back();
      return false;
    }
    return true;
  }

  void converse(int file) {
    Socket socket(file, closing_);
    SocketStream stream(socket);
    for (bool is_last = false; !is_last;) {
      socket.allow(0, kIdleTime);
      if (!socket.await_input()) return;
      socket.allow(kLongestHead, kHeadTime);
      Exchange current{socket, stream};
      exchange = &current;
      try {
        if (!process_request(stream, false, is_last, simplify) || !current.is_read) is_last = true;
      } catch (const std::exception&) {
        is_last = true;  // in the middle of a response, where nothing more can be said
      }
      exchange = nullptr;
    }
    socket.linger();
  }

  Listener::Handler handler_;
  int closing_ = -1;
  std::list<Connection> connections_;
};

Listener::Listener(Address& address) : implementation_(std::make_unique<Implementation>(address)) {}

Listener::~Listener() = default;

void Listener::serve(Handler handler, const std::atomic<bool>& stop) {
  implementation_->serve(std::move(handler), stop);
}

}  // namespace semcep::server
