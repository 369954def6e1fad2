#include "rdf/head.h"

#include <algorithm>
#include <array>

#include "model/text.h"

namespace semcep::rdf {
namespace {

constexpr std::size_t kHeadSize = 4096;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kSpace = " \t\r\n";

// A root element needs a namespace, and so has a space after its name. An IRI has none.
std::optional<bool> starts_as_xml(std::string_view text) {
  if (text.starts_with('\xFF') || text.starts_with('\xFE')) return true;  // UTF-16
  if (kByteOrderMark.starts_with(text)) return std::nullopt;
  if (!text.starts_with('<') || text.starts_with("<<")) return false;
  if (text.starts_with("<!--")) return true;
  const std::size_t end = text.find_first_of(" \t\r\n>/");
  if (end == std::string_view::npos) return std::nullopt;
  return kSpace.find(text[end]) != std::string_view::npos;
}

// Cells with a separator, where RDF would have begun with a directive, an IRI or a prefixed name.
bool starts_as_table(std::string_view text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  const std::size_t separator = line.find_first_of(",;\t|");
  if (separator == std::string_view::npos) return false;
  const std::string_view cell = line.substr(0, separator);
  if (cell.starts_with('"') || (!cell.empty() && model::is_digit(cell.front()))) return true;
  return cell.find_first_of("<:@#[(") == std::string_view::npos && line.find('<') == std::string_view::npos;
}

// `<name>`, and then a closing tag.
bool starts_as_markup(std::string_view text) {
  const std::size_t end = text.find_first_of(">:/#");
  return text.starts_with('<') && !text.starts_with("<<") && end != std::string_view::npos &&
         text[end] == '>' && text.find("</") != std::string_view::npos;
}

}  // namespace

bool Head::is_xml() {
  while (!starts_as_xml(content()) && extend()) {
  }
  return starts_as_xml(content()).value_or(false);
}

std::optional<std::string_view> Head::foreign_format() const {
  const std::string_view text = content();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return "UTF-16 rather than UTF-8";
  if (text.substr(0, text.find('\n')).find('\0') != std::string_view::npos) return "binary data";
  if (text.starts_with("Prefix(") || text.starts_with("Ontology(")) return "OWL's functional syntax";
  if (text.starts_with("Prefix:") || text.starts_with("Ontology:")) return "OWL's Manchester syntax";
  const std::size_t inside = text.find_first_not_of("[{ \t\r\n");
  if (inside != 0 && inside != std::string_view::npos && text[inside] == '"') return "JSON or JSON-LD";
  if (starts_as_markup(text)) return "XML or HTML";
  if (starts_as_table(text)) return "CSV";
  return std::nullopt;
}

std::size_t Head::read(char* out, std::size_t size) {
  if (passed_ == head_.size() && !extend()) return bytes_.read(out, size);
  const std::size_t count = head_.copy(out, size, passed_);
  passed_ += count;
  return count;
}

bool Head::extend() {
  if (head_.size() == kHeadSize) return false;
  std::array<char, kHeadSize> more{};
  const std::size_t count = bytes_.read(more.data(), kHeadSize - head_.size());
  head_.append(more.data(), count);
  return count > 0;
}

std::string_view Head::content() const {
  std::string_view text = head_;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return text.substr(std::min(text.size(), text.find_first_not_of(kSpace)));
}

}  // namespace semcep::rdf
