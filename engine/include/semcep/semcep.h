// semcep as a library: compile a Program, give an Engine its events, and receive each Match.
// docs/library.md has an example. Whatever fails throws an Error.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

struct ArrowArrayStream;  // of Apache Arrow's C stream interface

namespace semcep {
inline namespace v1 {

[[nodiscard]] std::string_view version();

// Its message names the place and the cause, and may end with a line `hint: ...`.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};
// A wrong program. The message is what `semcep check` prints.
struct ProgramError : Error {
  using Error::Error;
};
// A wrong call or option.
struct UsageError : Error {
  using Error::Error;
};
// A bad event, a source that has failed, damaged state, or more state than `max_memory` allows.
struct DataError : Error {
  using Error::Error;
};

using Duration = std::chrono::nanoseconds;
using Time = std::chrono::sys_time<Duration>;

// A value of an event or a match; std::monostate is unbound. Only matches have arrays and objects.
// Going in, a value is converted to its attribute's type, and a string is read like a cell of a file.
// Coming out, an IRI or any other term is a string, as in the JSON output, and a DECIMAL is a double.
struct Value;
struct Member;
using Array = std::vector<Value>;
using Object = std::vector<Member>;
struct Value
    : std::variant<std::monostate, bool, std::int64_t, double, std::string, Time, Duration, Array, Object> {
  using variant::variant;
};
struct Member {
  std::string name;
  Value value;

  bool operator==(const Member&) const = default;
};

// One attribute of many events. It borrows them.
using Column =
    std::variant<std::span<const std::int64_t>, std::span<const double>, std::span<const Time>,
                 std::span<const std::string>, std::span<const std::string_view>, std::span<const Value>>;

enum class Type : std::uint8_t { kTimestamp, kString, kInteger, kDecimal, kDouble, kBoolean, kIri };

struct Attribute {
  std::string name;
  Type type = Type::kString;
};

// A stream that takes events.
struct Input {
  std::string name;
  std::vector<Attribute> attributes;  // as declared, without the computed ones; an RDF stream has none
  bool is_read = true;                // false if nothing that is reported depends on it
};

// A complex event, query or shown atom that is reported.
struct Output {
  std::string name;
  std::vector<std::string> columns;
  bool has_start = true;  // false for the changes of rules, whose start is their time
};

// Each means what the option of `semcep run` does.
struct ProgramOptions {
  std::map<std::string, std::string> params;  // --param
  std::vector<std::string> knowledge;         // --kb, as `[name=]source`
  std::vector<std::string> emit;              // --emit
};

// A checked program. It never changes, so any number of engines and threads may share it. Each engine reads
// the knowledge, and any file that the program includes, for itself.
class Program {
 public:
  [[nodiscard]] static Program load(const std::string& path, const ProgramOptions& options = {});
  // `path` names the text in messages, and the files that it names are found beside it.
  [[nodiscard]] static Program compile(std::string text, const ProgramOptions& options = {},
                                       const std::string& path = "program.cep");

  [[nodiscard]] const std::vector<Input>& inputs() const;
  [[nodiscard]] const std::vector<Output>& outputs() const;
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  struct Implementation;  // private to the library

 private:
  explicit Program(std::shared_ptr<const Implementation> compiled) : implementation_(std::move(compiled)) {}

  std::shared_ptr<const Implementation> implementation_;
};

// One row of output. It is valid only during the call that receives it; the Values that it gives are copies.
class Match {
 public:
  Match(const Match&) = delete;
  Match& operator=(const Match&) = delete;

  [[nodiscard]] const Output& output() const;  // one of the program's
  [[nodiscard]] Time time() const;
  [[nodiscard]] Time start() const;
  [[nodiscard]] Value operator[](std::size_t column) const;
  [[nodiscard]] Value operator[](std::string_view column) const;
  // The line that `semcep run` writes, without its end.
  [[nodiscard]] std::string_view json() const;

  class Implementation;  // private to the library

 private:
  explicit Match(Implementation& implementation) : implementation_(implementation) {}

  Implementation& implementation_;
};

// Handlers are called on the caller's thread, and must not call the engine. What one throws comes out of the
// call that is under way.
using MatchHandler = std::function<void(const Match&)>;

// An event that was refused, because it is malformed or late.
struct Reject {
  std::string source;      // a file, or the stream that it was pushed to
  std::uint64_t line = 0;  // or its place among the events of one push, from 1
  std::string reason;
  std::string record;
  std::string hint;  // how to mend it; may be empty
};

struct Options {
  std::size_t threads = 1;
  std::string plan = "auto";
  std::optional<std::size_t> max_memory;  // bytes
  // How far out of order events may come. For an Engine, none means 0.
  std::optional<Duration> max_delay;
  // At the end, moves the clock on until nothing is pending.
  bool close_windows = false;
  // With it, bad events are skipped. Without it, the first one throws a DataError.
  std::function<void(const Reject&)> on_reject;
  std::function<void(const std::string&)> on_note;
  // Another thread or a signal handler may set it. `run` then returns, and an Engine fails.
  const std::atomic<bool>* stop = nullptr;
};

struct Stats {
  std::uint64_t events = 0;  // that detection has seen
  std::uint64_t matches = 0;
  std::uint64_t pending = 0;  // matches that still waited for their deadline at the end
  std::uint64_t rejected = 0;
  std::uint64_t kb_requests = 0;
  std::uint64_t kb_rows = 0;
};

// Runs a program as `semcep run` does, but writes to no store. An input is `[stream=]source`: a file, a
// pattern or a connector's URL.
Stats run(const Program& program, const std::vector<std::string>& inputs, const MatchHandler& on_match,
          const Options& options = {});

// Runs a program on events that are pushed to it. Use it from one thread at a time.
//
// Each stream has a time: that of its newest event less `max_delay`, or what `advance` gave, if that is
// later. An event before that time is late; those of one push may come in any order. An event is detected
// once all the streams that the program reads have reached its time, and those declared before its own have
// passed it. Its matches arrive before that call returns. A stream with no TIMESTAMP is not waited for.
//
// A push that throws for a bad event has taken those before it and no other, and the engine can go on. After
// any other DataError, or an exception from a handler, it can only be destroyed.
class Engine {
 public:
  // Opens the knowledge. With `state` from `save`, it goes on from there: statements that are new or have
  // been edited start afresh, and a note names them.
  Engine(const Program& program, MatchHandler on_match, const Options& options = {},
         std::string_view state = {});
  Engine(Engine&& other) noexcept;
  Engine& operator=(Engine&& other) noexcept;
  ~Engine();

  // One value, or one column, for each attribute of the Input.
  void push(std::string_view stream, const std::vector<Value>& event);
  void push_batch(std::string_view stream, const std::vector<Column>& columns);
  // A message as a broker would bring it: JSON, JSON Lines, CSV, or for an RDF stream TriG. 16 MiB at most.
  void push_text(std::string_view stream, std::string_view text);
  // Reads `table` to its end, and leaves releasing it to the caller. Columns are found by name, as in a file.
  void push_arrow(std::string_view stream, ArrowArrayStream& table);

  // Promises that no event of any stream is before `time`, so that deadlines before it pass.
  void advance(Time time);
  // The input has ended: detects what has waited. Only `stats` may follow.
  void finish();

  // All that is needed to go on, with the events that wait, but not the knowledge. Later versions can read
  // it.
  [[nodiscard]] std::string save();
  [[nodiscard]] Stats stats() const;  // since this engine was made

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace v1
}  // namespace semcep
