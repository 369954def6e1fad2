#include "connectors/cells/month_names.h"

#include <algorithm>
#include <array>

#include "connectors/cells/encoding.h"
#include "model/text.h"
#include "model/unicode.h"

namespace semcep::connectors {
namespace {

constexpr std::array<std::string_view, 12> kEnglish{"january",   "february", "march",    "april",
                                                    "may",       "june",     "july",     "august",
                                                    "september", "october",  "november", "december"};

// German, Dutch, Scandinavian, French, Italian, Spanish and Portuguese, each name after a space.
constexpr std::array<std::string_view, 12> kOthers{" januari jänner janvier gennaio enero janeiro",
                                                   " februari février febbraio febrero fevereiro",
                                                   " märz mrz maart mrt mars marts marzo março",
                                                   " avril aprile abril",
                                                   " mai mei maj maggio mayo maio",
                                                   " juni juin giugno junio junho",
                                                   " juli juillet luglio julio julho",
                                                   " augustus augusti août agosto",
                                                   " septembre settembre septiembre setembro",
                                                   " oktober octobre ottobre octubre outubro",
                                                   " novembre noviembre novembro",
                                                   " dezember desember décembre dicembre diciembre dezembro"};

}  // namespace

int month_named(std::string_view word) {
  if (word.size() < 3) return 0;
  const auto* english = std::ranges::find_if(kEnglish, [&](std::string_view name) {
    return model::equal_ignoring_case(name.substr(0, word.size()), word);
  });
  if (english != kEnglish.end()) return static_cast<int>(english - kEnglish.begin()) + 1;

  const std::string start = " " + model::case_folded(as_utf8(word));
  const auto has_it = [&](std::string_view names) { return names.find(start) != std::string_view::npos; };
  if (std::ranges::count_if(kOthers, has_it) != 1) return 0;  // `jui` starts two
  return static_cast<int>(std::ranges::find_if(kOthers, has_it) - kOthers.begin()) + 1;
}

}  // namespace semcep::connectors
