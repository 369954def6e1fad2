#include "engine/federation/wire.h"

#include <algorithm>
#include <limits>

#include "model/diagnostic.h"

namespace semcep::engine::federation {
namespace {

using model::StateReader;
using model::StateWriter;

constexpr std::uint64_t kVersion = 1;
constexpr std::size_t kSizeBytes = 4;

void check_version(StateReader& in, const std::string& what) {
  if (in.number() != kVersion) throw model::DataError(what + " is in a format that this semcep cannot read");
}

void write_flag(StateWriter& out, bool flag) { out.number(flag ? 1 : 0); }
bool read_flag(StateReader& in) { return in.number_below(2) == 1; }

void write(StateWriter& out, LogPosition position) {
  out.number(position.offset);
  out.number(position.hash);
}
LogPosition read_position(StateReader& in) { return {in.number(), in.number()}; }

void write(StateWriter& out, const SavedState& state) {
  out.text(state.bytes);
  out.text(state.seal);
}
SavedState read_state(StateReader& in) { return {std::string(in.text()), std::string(in.text())}; }

void write(StateWriter& out, const Push& push) {
  out.text(push.text);
  out.number(push.params.size());
  for (const auto& [name, value] : push.params) {
    out.text(name);
    out.text(value);
  }
  out.number(push.reported);
}

Push read_push(StateReader& in) {
  Push push{std::string(in.text())};
  for (std::size_t left = in.count(); left > 0; --left) {
    std::string& value = push.params[std::string(in.text())];
    value = in.text();
  }
  push.reported = in.number();
  return push;
}

template <typename T>
void write(StateWriter& out, const std::optional<T>& value) {
  write_flag(out, value.has_value());
  if (value) write(out, *value);
}

template <typename T>
std::optional<T> read_optional(StateReader& in, T (*read)(StateReader&)) {
  return read_flag(in) ? std::optional(read(in)) : std::nullopt;
}

// Of FROM, only a single name means something to another node.
void write(StateWriter& out, const model::Schema& schema) {
  out.number(schema.attributes.size());
  for (const model::Attribute& attribute : schema.attributes) {
    out.text(attribute.name);
    out.text(attribute.from.size() == 1 ? attribute.from.front().name : "");
    out.number(static_cast<std::uint64_t>(attribute.type));
    write_flag(out, attribute.computed);
  }
  out.number(schema.time_attribute ? *schema.time_attribute + 1 : 0);
}

model::Schema read_schema(StateReader& in) {
  constexpr std::size_t kMostAttributes = 100'000;
  model::Schema schema;
  schema.attributes.resize(in.number_below(kMostAttributes));
  for (model::Attribute& attribute : schema.attributes) {
    attribute.name = in.text();
    if (const std::string_view from = in.text(); !from.empty()) attribute.from = {{std::string(from)}};
    attribute.type = static_cast<model::AttributeType>(
        in.number_below(static_cast<std::size_t>(model::AttributeType::kAny)));
    attribute.computed = read_flag(in);
  }
  if (const std::size_t time = in.number_below(schema.attributes.size() + 1); time > 0)
    schema.time_attribute = time - 1;
  return schema;
}

}  // namespace

const std::vector<std::string>& push_level_names() {
  static const std::vector<std::string> names{"none", "filters", "statements"};
  return names;
}

std::optional<PushLevel> push_level_named(const std::string& name) {
  const auto found = std::ranges::find(push_level_names(), name);
  if (found == push_level_names().end()) return std::nullopt;
  return static_cast<PushLevel>(found - push_level_names().begin());
}

std::string encode(const Bookmark& bookmark) {
  StateWriter out;
  out.number(kVersion);
  write(out, bookmark.next);
  write(out, bookmark.state_at);
  write(out, bookmark.state);
  return out.take();
}

Bookmark decode_bookmark(std::string_view bytes) {
  StateReader in(bytes);
  check_version(in, "the position in another node's stream");
  return {read_optional(in, read_position), read_optional(in, read_position), read_state(in)};
}

std::string encode(const Request& request) {
  StateWriter out;
  out.number(kVersion);
  write(out, request.schema);
  out.text(encode(request.bookmark));
  write_flag(out, request.starts_at_end);
  write(out, request.push);
  return out.take();
}

Request decode_request(std::string_view bytes) {
  StateReader in(bytes);
  check_version(in, "the request");
  return {read_schema(in), decode_bookmark(in.text()), read_flag(in), read_optional(in, read_push)};
}

std::string encode(const Frame& frame) {
  StateWriter out;
  out.number(static_cast<std::uint64_t>(frame.kind));
  out.text(frame.body);
  if (frame.kind == Frame::Kind::kPortion) {
    write(out, frame.end);
    write_flag(out, frame.is_at_end);
    write(out, frame.state);
    out.number(frame.notes.size());
    for (const std::string& note : frame.notes) out.text(note);
  }
  const std::string body = out.take();
  if (body.size() > std::numeric_limits<std::uint32_t>::max())
    throw model::DataError("over 4 GiB would have to be sent at once");
  std::string bytes;
  for (std::size_t at = 0; at < kSizeBytes; ++at) bytes += static_cast<char>(body.size() >> 8 * at);
  return bytes + body;
}

std::optional<Frame> take_frame(std::string_view& bytes) {
  if (bytes.size() < kSizeBytes) return std::nullopt;
  std::size_t size = 0;
  for (std::size_t at = 0; at < kSizeBytes; ++at)
    size |= std::size_t{static_cast<std::uint8_t>(bytes[at])} << 8 * at;
  if (bytes.size() - kSizeBytes < size) return std::nullopt;
  StateReader in(bytes.substr(kSizeBytes, size));
  bytes.remove_prefix(kSizeBytes + size);
  Frame frame{static_cast<Frame::Kind>(in.number_below(3)), std::string(in.text())};
  if (frame.kind != Frame::Kind::kPortion) return frame;
  frame.end = read_position(in);
  frame.is_at_end = read_flag(in);
  frame.state = read_optional(in, read_state);
  for (std::uint64_t left = in.number(); left > 0; --left) frame.notes.emplace_back(in.text());
  return frame;
}

}  // namespace semcep::engine::federation
