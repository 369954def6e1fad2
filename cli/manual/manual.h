// The files that are installed beside the program, each written from the outline of the command line.
#pragma once

#include <string>
#include <string_view>

#include "cli/outline.h"

namespace semcep::cli {

std::string man_page(const Outline& program, std::string_view version);

std::string bash_completion(const Outline& program);
std::string zsh_completion(const Outline& program);
std::string fish_completion(const Outline& program);

}  // namespace semcep::cli
