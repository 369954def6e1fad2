#pragma once

#include <string>
#include <string_view>

namespace semcep::cli {

// A file that is written from its start, unbuffered. `-` is standard output. Failures throw model::DataError.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // False if it is a pipe whose reader has gone.
  bool write(std::string_view text);

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  int descriptor_;
};

}  // namespace semcep::cli
