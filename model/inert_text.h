// Users' text in a form that the program which gets it shows, and does not obey.
#pragma once

#include <string>
#include <string_view>

namespace semcep::model {

// For whole messages and documents: as `printable`, but tabs and line ends stay, and nothing is cut.
std::string inert_on_terminal(std::string_view text);

// Puts `'` before what would be run as a formula: at the start, and wherever a spreadsheet that is set to
// another separator would start a cell.
std::string inert_in_spreadsheet(std::string_view text);

}  // namespace semcep::model
