// Under libFuzzer this is its entry point. In other builds it is a program that replays the files it is
// given.
#include <cstdint>
#include <iostream>
#include <span>

#include "tests/fuzz/target.h"
#include "tests/support/files.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  semcep::tests::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}

#ifndef SEMCEP_LIBFUZZER
int main(int argc, char** argv) try {
  for (const char* path : std::span(argv + 1, argc - 1)) {
    semcep::tests::fuzz(semcep::tests::contents_of(path));
    std::cerr << "Executed " << path << '\n';
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
#endif
