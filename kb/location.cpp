#include "kb/location.h"

#include "model/text.h"

namespace semcep::kb {

bool is_endpoint(std::string_view location) {
  const std::string lowered = model::lowered(location);
  return lowered.starts_with("http://") || lowered.starts_with("https://");
}

std::string shown_location(std::string_view location) {
  if (!is_endpoint(location)) return std::string(location);
  const std::string scheme(location.substr(0, location.find("//") + 2));
  std::string_view rest = location.substr(scheme.size());
  // A password that should have been escaped may hold any of `/?#`, so all up to the last `@` goes. Where
  // that may be inside the query instead, neither side of it is safe to show.
  if (const std::size_t at = rest.rfind('@'); at != std::string_view::npos) {
    if (rest.find('?') < at) return scheme + "...";
    rest.remove_prefix(at + 1);
  }
  return scheme + std::string(rest.substr(0, rest.find_first_of("?#")));
}

}  // namespace semcep::kb
