#include "rdf/turtle_scanner.h"

#include <algorithm>
#include <array>
#include <utility>

#include "model/text.h"

namespace semcep::rdf {
namespace {

constexpr bool is_letter(char c) {
  return (model::to_lower(c) >= 'a' && model::to_lower(c) <= 'z') || static_cast<unsigned char>(c) >= 0x80;
}
constexpr bool is_word_byte(char c) { return is_letter(c) || model::is_digit(c) || c == '-'; }

constexpr std::array<bool, 256> kNameBytes = [] {
  std::array<bool, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) table[byte] = is_word_byte(static_cast<char>(byte));
  for (const char c : std::string_view("_:.%")) table[c] = true;
  return table;
}();

}  // namespace

TurtleScanner::Finding TurtleScanner::scan(const char* begin, const char* end) {
  for (const char* at = begin; (at = skip_inert(at, end)) != end; ++at) {
    Hazard hazard = step(*at);
    if (hazard == Hazard::kNone) continue;
    if (hazard == Hazard::kUndecided && at + 1 != end) hazard = decide(at[0], at[1]);
    if (hazard != Hazard::kNone) return {at, hazard};
  }
  return {end, Hazard::kNone};
}

// Most bytes leave the state as it is.
inline const char* TurtleScanner::skip_inert(const char* at, const char* end) const {
  if (escaped_) return at;
  switch (state_) {
    case State::kGap: return std::find_if(at, end, [](char c) { return c != ' ' && c != '\n'; });
    case State::kName: return std::find_if(at, end, [](char c) { return !kNameBytes[c & 0xFF]; });
    case State::kIri: return std::find(at, end, '>');
    case State::kShortString:
      return std::find_if(at, end, [this](char c) { return c == quote_ || c == '\\'; });
    default: return at;
  }
}

inline TurtleScanner::Hazard TurtleScanner::step(char c) {
  switch (state_) {
    case State::kGap: return start_token(c);
    case State::kAfterEnd:
      if ((c != '\n' && c != '\r') || depth_ != 0 || braces_ != 0 || quoted_ != 0) return start_token(c);
      state_ = State::kGap;
      return Hazard::kEnd;
    case State::kName: return continue_name(c);
    case State::kBareWord: return is_word_byte(c) ? Hazard::kNone : start_token(c);
    case State::kOpeningQuotes: return continue_opening_quotes(c);
    case State::kUnderscore: state_ = c == ':' ? State::kLabelStart : State::kName; break;
    case State::kLabelStart:
      state_ = State::kName;
      return c == 'b' || c == 'B' ? Hazard::kLabel : continue_name(c);
    case State::kComment:
      if (c == '\n' || c == '\r' || c == '\0') return start_token(c);
      break;
    case State::kIriStart:
      if (c == '<') {
        state_ = State::kGap;
        ++quoted_;
        return Hazard::kOpenQuote;
      }
      state_ = State::kIri;
      [[fallthrough]];
    case State::kIri:
      if (c == '>') state_ = State::kGap;
      break;
    case State::kShortString:
    case State::kLongString: continue_string(c); break;
  }
  return Hazard::kNone;
}

inline TurtleScanner::Hazard TurtleScanner::start_token(char c) {
  state_ = State::kGap;
  if (is_line_ && c != '<' && c != '>' && c != '"' && c != '#') return Hazard::kNone;
  if (quoted_ > 0 && (c == '(' || c == '{' || c == ';' || c == ',')) return Hazard::kNotQuotable;
  switch (c) {
    case '\0': return Hazard::kNul;
    case '[':
    case '(': return open_bracket(false);
    case ']':
    case ')':
      if (in_annotation()) return Hazard::kInAnnotation;
      --depth_;
      break;
    case '{':
    case '|':
    case '>': return Hazard::kUndecided;
    case '}': --braces_; [[fallthrough]];
    case '.': state_ = State::kAfterEnd; break;
    case '#': state_ = State::kComment; break;
    case '<': state_ = State::kIriStart; break;
    case '_': state_ = State::kUnderscore; break;
    case '"':
    case '\'':
      state_ = State::kOpeningQuotes;
      quote_ = c;
      quotes_ = 1;
      break;
    default:
      if (c == ':' || is_letter(c)) state_ = State::kName;
      if (c == '@' || model::is_digit(c)) state_ = State::kBareWord;
  }
  return Hazard::kNone;
}

TurtleScanner::Hazard TurtleScanner::decide(char c, char next) {
  if (c == '{' && next == '|')
    return open_bracket(true) == Hazard::kNone ? Hazard::kOpenAnnotation : Hazard::kTooDeep;
  if (c == '|' && next == '}' && quoted_ == 0 && in_annotation()) {
    --depth_;
    return Hazard::kCloseAnnotation;
  }
  if (c == '>' && next == '>' && quoted_ > 0) {
    --quoted_;
    return Hazard::kCloseQuote;
  }
  if (c == '{') ++braces_;
  return Hazard::kNone;
}

inline TurtleScanner::Hazard TurtleScanner::open_bracket(bool is_annotation) {
  if (++depth_ > kMaxDepth) return Hazard::kTooDeep;
  if (depth_ > 0) annotations_[depth_] = is_annotation;
  return Hazard::kNone;
}

inline TurtleScanner::Hazard TurtleScanner::continue_name(char c) {
  if (std::exchange(escaped_, false)) return Hazard::kNone;
  escaped_ = c == '\\';
  return escaped_ || kNameBytes[c & 0xFF] ? Hazard::kNone : start_token(c);
}

TurtleScanner::Hazard TurtleScanner::continue_opening_quotes(char c) {
  if (c == quote_) {
    if (++quotes_ == 3) {
      state_ = State::kLongString;
      quotes_ = 0;
    }
    return Hazard::kNone;
  }
  if (quotes_ == 2) return start_token(c);
  state_ = State::kShortString;
  continue_string(c);
  return Hazard::kNone;
}

inline void TurtleScanner::continue_string(char c) {
  if (std::exchange(escaped_, false)) return;
  escaped_ = c == '\\';
  quotes_ = c == quote_ ? quotes_ + 1 : 0;
  if (quotes_ == (state_ == State::kLongString ? 3 : 1)) state_ = State::kGap;
}

}  // namespace semcep::rdf
