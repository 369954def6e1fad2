// The titles of columns: what they suggest, and the names of attributes that they give.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace semcep::connectors {

// `Adj Close` and `adjClose` give `adj_close`. It is empty, or needs no backticks.
std::string plain_name(std::string_view title);

// True if one of the words of its plain name is among `words`.
bool mentions(std::string_view title, std::initializer_list<std::string_view> words);

bool suggests_time(std::string_view title);

// `wanted`, or that with a number, if it is `taken`. It is then added to those.
std::string unused_name(const std::string& wanted, std::vector<std::string>& taken);

}  // namespace semcep::connectors
