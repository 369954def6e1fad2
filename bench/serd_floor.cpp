// The floor of reading RDF: Serd parses Turtle, N-Triples or TriG, and the triples are only counted.
#include <cstdint>
#include <cstdio>
#include <string_view>

#include <serd/serd.h>

int main(int count, char** arguments) {
  std::FILE* const file = count == 2 ? std::fopen(arguments[1], "rb") : nullptr;
  if (file == nullptr) {
    std::fputs("usage: serd_floor FILE.ttl|FILE.nt|FILE.trig\n", stderr);
    return 2;
  }
  std::uintmax_t triples = 0;
  const auto on_triple = [](void* total, SerdStatementFlags, const SerdNode*, const SerdNode*,
                            const SerdNode*, const SerdNode*, const SerdNode*, const SerdNode*) {
    ++*static_cast<std::uintmax_t*>(total);
    return SERD_SUCCESS;
  };
  const std::string_view name = arguments[1];
  const SerdSyntax syntax = name.ends_with(".nt")     ? SERD_NTRIPLES
                            : name.ends_with(".trig") ? SERD_TRIG
                                                      : SERD_TURTLE;
  SerdReader* const reader = serd_reader_new(syntax, &triples, nullptr, nullptr, nullptr, on_triple, nullptr);
  const SerdStatus status = serd_reader_read_file_handle(reader, file, nullptr);
  serd_reader_free(reader);
  std::fclose(file);
  std::printf("%ju triples\n", triples);
  return status == SERD_SUCCESS ? 0 : 1;
}
