#include <bzlib.h>
#include <catch2/catch.hpp>
#include <zlib.h>
#include <zstd.h>

#include "tests/connectors/reading.h"
#include "tests/support/files.h"

namespace semcep::tests {
namespace {

using Catch::Contains;

std::string gzip(std::string text) {
  const ScratchFolder folder;
  gzFile file = gzopen(folder.path("a").c_str(), "wb");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return contents_of(folder.path("a"));
}

std::string bzip2(std::string text) {
  std::string packed(text.size() + 1000, '\0');
  unsigned size = packed.size();
  REQUIRE(BZ2_bzBuffToBuffCompress(packed.data(), &size, text.data(), text.size(), 1, 0, 0) == BZ_OK);
  return packed.substr(0, size);
}

std::string zstd(std::string text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  return packed.substr(0, ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
}

std::string many_ticks() {
  std::string text = "time,symbol,price,volume\n";
  for (unsigned i = 0; i < 12'000; ++i)
    text += std::to_string(i) + ",A,1.5," + std::to_string(i * 2654435761U) + "\n";
  return text;
}

TEST_CASE("compressed input is read as the plain text is") {
  const auto pack = GENERATE(&gzip, &bzip2, &zstd);
  const std::string text = many_ticks();
  const Outcome plain = read_file(text);
  REQUIRE(plain.events.size() == 12'000);
  CHECK(read_file(pack(text)) == plain);
  CHECK(read_file(pack(text.substr(0, 1001)) + pack("") + pack(text.substr(1001))) == plain);
  CHECK(read_pipe(pack("time,symbol,price,volume\n1,A,1,1")).events.size() == 1);
}

TEST_CASE("compressed input that is cut short is an error, after the events before the cut") {
  const auto pack = GENERATE(&gzip, &bzip2, &zstd);
  const std::string packed = pack(many_ticks());
  const Outcome outcome =
      read_file(packed.substr(0, packed.size() - 100), ticks(), {.skip_rejects = true, .threads = 2});
  CHECK_THAT(outcome.error, Contains("ticks.csv: the ") && Contains("data is cut short"));
  CHECK(outcome.events.size() > 1000);
  CHECK(outcome.rejects.empty());
}

TEST_CASE("a wrong checksum and an unknown packing are errors") {
  std::string packed = gzip(many_ticks());
  packed[packed.size() - 6] ^= 1;
  CHECK(read_file(packed).error == "ticks.csv: the gzip data is damaged");
  CHECK_THAT(read_file("PK\x03\x04 and more").error, Contains("zip files cannot be read"));
}

TEST_CASE("a header that starts like bzip2 is text") {
  CHECK(read_file("BZh,time,symbol,price,volume\n0,1,A,1,1\n").events.size() == 1);
}

}  // namespace
}  // namespace semcep::tests
