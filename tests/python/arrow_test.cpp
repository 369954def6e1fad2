// Arrow's buffers here are exactly as long as they must be, so that a sanitizer sees any read past them.
#include <algorithm>
#include <array>
#include <deque>
#include <numeric>
#include <random>

#include <catch2/catch.hpp>
#include <semcep/semcep.h>

#include "engine/embed/arrow_abi.h"

namespace {

using Texts = std::vector<std::optional<std::string>>;

// Hands out arrays of one column of strings, and counts what has not been released.
class Producer {
 public:
  Producer(std::string format, bool is_encoded) : format_(std::move(format)), is_encoded_(is_encoded) {}

  // The first `skipped` are there, but are not part of the batch.
  void add(const Texts& texts, std::int64_t skipped) {
    ArrowArray* column = strings(texts);
    if (is_encoded_) {
      std::vector<std::int16_t> indices(texts.size());
      std::iota(indices.begin(), indices.end(), 0);
      ArrowArray* const dictionary = column;
      column = array(std::ssize(texts), {nullptr, keep(indices)});
      column->null_count = 0;
      column->dictionary = dictionary;
    }
    column->offset = skipped;
    column->length -= skipped;
    ArrowArray* const batch = array(column->length, {nullptr});
    batch->n_children = 1;
    batch->children = &children_.emplace_back(column);
    batches_.push_back(batch);
  }

  ArrowArrayStream stream() {
    return {.get_schema = [](ArrowArrayStream* self, ArrowSchema* out) { return of(self).give_schema(*out); },
            .get_next = [](ArrowArrayStream* self, ArrowArray* out) { return of(self).give_batch(*out); },
            .get_last_error = [](ArrowArrayStream*) { return "the disk is gone"; },
            .release = [](ArrowArrayStream*) { FAIL("the stream is the caller's"); },
            .private_data = this};
  }

  int unreleased = 0;
  bool fails_at_the_end = false;

 private:
  static Producer& of(auto* handed) { return *static_cast<Producer*>(handed->private_data); }

  template <class T>
  void hand_over(T& out) {
    ++unreleased;
    out.private_data = this;
    out.release = [](T* self) {
      --of(self).unreleased;
      self->release = nullptr;
    };
  }

  int give_schema(ArrowSchema& out) {
    values_ = {.format = format_.c_str(), .name = "text"};
    indices_ = {.format = "s", .name = "text", .dictionary = &values_};
    field_ = is_encoded_ ? &indices_ : &values_;
    out = {.format = "+s", .n_children = 1, .children = &field_};
    hand_over(out);
    return 0;
  }

  int give_batch(ArrowArray& out) {
    if (batches_.empty()) {
      out.release = nullptr;
      return fails_at_the_end ? EIO : 0;
    }
    out = *batches_.front();
    batches_.pop_front();
    hand_over(out);
    return 0;
  }

  const void* keep(const auto& items) {
    const auto bytes = std::as_bytes(std::span(items));
    return memory_.emplace_back(bytes.begin(), bytes.end()).data();
  }

  ArrowArray* array(std::int64_t length, std::vector<const void*> buffers) {
    auto& kept = buffer_lists_.emplace_back(std::move(buffers));
    return &arrays_.emplace_back(ArrowArray{
        .length = length, .null_count = -1, .n_buffers = std::ssize(kept), .buffers = kept.data()});
  }

  ArrowArray* strings(const Texts& texts) {
    std::vector<std::uint8_t> validity((texts.size() + 7) / 8);
    std::vector<std::int64_t> offsets{0};
    std::vector<std::array<std::int32_t, 4>> views;
    std::string data;
    for (std::size_t row = 0; row < texts.size(); ++row) {
      const std::string text = texts[row].value_or("");
      if (texts[row]) validity[row / 8] |= 1 << row % 8;
      auto& view = views.emplace_back();
      view = {static_cast<std::int32_t>(text.size()), 0, 0, 0};
      if (text.size() > 12) view[3] = static_cast<std::int32_t>(data.size());
      text.copy(reinterpret_cast<char*>(&view[1]), text.size() > 12 ? 4 : 12);
      data += text;
      offsets.push_back(std::ssize(data));
    }
    const std::int64_t length = std::ssize(texts);
    if (format_ == "vu")
      return array(length, {keep(validity), keep(views), keep(data), keep(std::array{offsets.back()})});
    if (format_ == "U") return array(length, {keep(validity), keep(offsets), keep(data)});
    return array(length, {keep(validity), keep(std::vector<std::int32_t>(offsets.begin(), offsets.end())),
                          keep(data)});
  }

  std::string format_;
  bool is_encoded_;
  ArrowSchema values_{};
  ArrowSchema indices_{};
  ArrowSchema* field_ = nullptr;
  std::deque<std::vector<std::byte>> memory_;
  std::deque<std::vector<const void*>> buffer_lists_;
  std::deque<ArrowArray> arrays_;
  std::deque<ArrowArray*> children_;
  std::deque<ArrowArray*> batches_;
};

Texts random_texts(std::mt19937& chance, std::size_t count) {
  Texts texts(count);
  for (auto& text : texts) {
    if (chance() % 5 == 0) continue;
    text.emplace(chance() % (chance() % 4 == 0 ? 90 : 15), ' ');
    std::ranges::generate(*text, [&] { return static_cast<char>('a' + chance() % 26); });
  }
  return texts;
}

semcep::Engine echo_into(Texts& found) {
  const auto program =
      semcep::Program::compile("STREAM s (text STRING) EVENT E { MATCH s SELECT s.text AS text }");
  return {program, [&found](const semcep::Match& match) {
            const semcep::Value value = match[0];
            const auto* const text = std::get_if<std::string>(&value);
            found.push_back(text != nullptr ? std::optional(*text) : std::nullopt);
          }};
}

}  // namespace

TEST_CASE("Strings of each layout are read to the very end of their buffers") {
  const std::string format = GENERATE("u", "U", "vu");
  const bool is_encoded = GENERATE(false, true);
  CAPTURE(format, is_encoded);
  std::mt19937 chance(1);
  Producer producer(format, is_encoded);
  Texts given;
  for (const std::size_t rows : {0, 1, 0, 7, 5000, 2, 64, 1, 1, 30, 0}) {
    const std::size_t skipped = chance() % 3 * 5;
    const Texts texts = random_texts(chance, skipped + rows);
    producer.add(texts, static_cast<std::int64_t>(skipped));
    given.insert(given.end(), texts.begin() + static_cast<std::ptrdiff_t>(skipped), texts.end());
  }
  Texts found;
  ArrowArrayStream stream = producer.stream();
  echo_into(found).push_arrow("s", stream);
  CHECK(producer.unreleased == 0);
  CHECK((found == given));
}

TEST_CASE("A stream that fails or cannot be read gives no event, and all that it gave is released") {
  const bool fails = GENERATE(false, true);
  Producer producer(fails ? "u" : "z", false);
  producer.fails_at_the_end = fails;
  producer.add({"a", "b"}, 0);
  Texts found;
  ArrowArrayStream stream = producer.stream();
  CHECK_THROWS_WITH(echo_into(found).push_arrow("s", stream),
                    Catch::Contains(fails ? "the disk is gone" : "'text' has the Arrow format 'z'"));
  CHECK(producer.unreleased == 0);
  CHECK(found.empty());
}
