#pragma once

#include <span>
#include <string_view>

namespace semcep::server {

// A file of this folder that the build has put into the program.
struct Asset {
  std::string_view path;  // such as `page/main.js`
  std::string_view content;
};

std::span<const Asset> assets();

}  // namespace semcep::server
