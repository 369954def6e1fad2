#include "rdf/lenient_reader.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "model/quoted_triple.h"
#include "model/text.h"
#include "rdf/limits.h"
#include "rdf/quad_buffer.h"
#include "rdf/text_reader.h"
#include "rdf/turtle_scanner.h"

namespace semcep::rdf {
namespace {

constexpr std::size_t kPieceSize = std::size_t{1} << 16;

// The bytes from the first unread line on. Sizes count from there.
class Lines {
 public:
  Lines(model::ByteReader& bytes, const std::string& name) : bytes_(bytes), name_(name) {}

  // The size up to the end of the line that `offset` is in, or of all that is left.
  std::size_t through(std::size_t offset) {
    const std::size_t from = offset;
    std::size_t found = 0;
    while ((found = text_.find('\n', begin_ + offset)) == std::string::npos) {
      offset = std::max(offset, text_.size() - begin_);
      if (offset - from > kLongestTriple) refuse_line_at(from);
      if (!fetch()) return text_.size() - begin_;
    }
    return found + 1 - begin_;
  }
  [[nodiscard]] std::string_view first(std::size_t size) const {
    return std::string_view(text_).substr(begin_, size);
  }
  [[nodiscard]] std::uint64_t number() const { return number_; }
  void pass(std::size_t size) {
    number_ += std::ranges::count(first(size), '\n');
    begin_ += size;
  }

 private:
  [[noreturn]] void refuse_line_at(std::size_t offset) const {
    throw model::DataError(fmt::format("{}:{}: the line is longer than {} MiB", name_,
                                       number_ + std::ranges::count(first(offset), '\n'),
                                       kLongestTriple >> 20));
  }

  bool fetch() {
    const std::size_t size = text_.erase(0, std::exchange(begin_, 0)).size();
    text_.resize(size + kPieceSize);
    text_.resize(size + bytes_.read(text_.data() + size, kPieceSize));
    return text_.size() > size;
  }

  model::ByteReader& bytes_;
  const std::string& name_;
  std::string text_;
  std::size_t begin_ = 0;
  std::uint64_t number_ = 1;
};

// It has a brace, with at most GRAPH and a name before it.
bool opens_graph(std::string_view line) {
  const std::size_t brace = line.find('{');
  if (brace == std::string_view::npos || line.substr(brace).starts_with("{|")) return false;
  std::string_view name = model::trimmed(line.substr(0, brace));
  if (model::lowered(name.substr(0, 6)) == "graph ") name = model::trimmed(name.substr(6));
  return name.find_first_of(" \t\"'") == std::string_view::npos &&
         name.starts_with('<') == name.ends_with('>');
}

class LenientReader {
 public:
  LenientReader(model::ByteReader& bytes, const Document& document, ParseState& state, const QuadSink& sink)
      : lines_(bytes, document.name),
        document_(document),
        state_(state),
        sink_(sink),
        is_turtle_(document.syntax == Syntax::kTurtle || document.syntax == Syntax::kByContent) {}

  void run() {
    while (const std::size_t piece = lines_.through(kPieceSize)) {
      if (read_at_once(piece)) continue;
      for (std::size_t done = 0; done < piece;) done += read_statement();
    }
    if (first_mistake_ && !state_.has_quads) throw Mistake(*first_mistake_);
  }

 private:
  struct Failure {
    Mistake mistake;
    bool is_unfinished;
  };

  bool read_at_once(std::size_t size) {
    if (attempt(size)) return false;
    accept(size);
    return true;
  }

  // Reads a line and those that continue it, or else skips the line. Returns how many bytes that was.
  std::size_t read_statement() {
    const std::size_t line = lines_.through(0);
    std::size_t size = line;
    std::optional<Failure> failure = attempt(size);
    if (failure && failure->is_unfinished && is_turtle_) failure = attempt(size = turtle_statement());
    if (failure) {
      skip(line, failure->mistake);
      return line;
    }
    accept(size);
    return size;
  }

  // Up to the first line that ends with a final dot.
  std::size_t turtle_statement() {
    TurtleScanner scanner;
    char last = 0;
    for (std::size_t size = 0;;) {
      const std::size_t end = lines_.through(size);
      for (const char& c : lines_.first(end).substr(size)) {
        if (scanner.scan(&c, &c + 1).hazard == TurtleScanner::Hazard::kLabel) scanner.scan(&c, &c + 1);
        if (!scanner.in_free_text() && !model::trimmed({&c, 1}).empty()) last = c;
      }
      if (last == '.' || end == size || end > kLongestTriple) return end;
      size = end;
    }
  }

  std::optional<Failure> attempt(std::size_t size) {
    TextReader text(lines_.first(size));
    held_.clear();
    next_state_ = state_;
    try {
      parse_with_serd(text, document_, next_state_, [&](const Quad& quad) { hold(quad); });
      return std::nullopt;
    } catch (const Mistake& mistake) {
      return Failure{mistake, text.ran_out()};
    }
  }

  // Generated labels start anew in each attempt, so they get its line.
  void hold(Quad quad) {
    std::array<std::string, 3> labels;
    const auto label_for = [this](std::string_view label) {
      return has_generated_label({model::TermType::kBlank, label})
                 ? fmt::format("{}_{}", label, lines_.number())
                 : std::string(label);
    };
    const auto rename = [&](model::TermView& term, std::string& label) {
      if (is_turtle_ && (term.type == model::TermType::kTriple || has_generated_label(term)))
        term = model::relabelled(term, label_for, label);
    };
    rename(quad.subject, labels[0]);
    rename(quad.object, labels[1]);
    if (quad.graph) rename(*quad.graph, labels[2]);
    held_.add(quad);
  }

  void accept(std::size_t size) {
    held_.replay(sink_);
    std::swap(state_, next_state_);
    lines_.pass(size);
  }

  void skip(std::size_t line, const Mistake& found) {
    const std::uint64_t found_in = lines_.number() + found.line - 1;
    // The lines that follow would end up outside their graph.
    if (is_turtle_ && opens_graph(lines_.first(line))) {
      throw model::DataError(
          fmt::format("{}:{}: a TriG graph cannot be read leniently", document_.name, lines_.number()),
          "name the file .trig, and it is read strictly");
    }
    if (!first_mistake_)
      first_mistake_.emplace(fmt::format("{}:{}", document_.name, found_in), found_in, found.cause,
                             found.hint);
    document_.on_skip(fmt::format("{}:{}: {}{}", document_.name, lines_.number(), found.cause,
                                  is_turtle_ && found.line > 1 ? fmt::format(" in line {}", found_in) : ""));
    lines_.pass(line);
  }

  Lines lines_;
  const Document& document_;
  ParseState& state_;
  const QuadSink& sink_;
  bool is_turtle_;
  ParseState next_state_;  // after the last attempt
  QuadBuffer held_;
  std::optional<Mistake> first_mistake_;
};

}  // namespace

void read_leniently(model::ByteReader& bytes, const Document& document, ParseState& state,
                    const QuadSink& sink) {
  LenientReader(bytes, document, state, sink).run();
}

}  // namespace semcep::rdf
