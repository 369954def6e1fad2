// Counted references to recycled objects. They serve one thread, so counting costs no atomic instruction,
// and a recycled object keeps its vectors, so a steady stream allocates nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "model/budget.h"

namespace semcep::cep {

template <typename T>
class Pool;

// The base of a pooled T, which also has a `clear()` that drops all its references.
template <typename T>
struct Pooled {
  Pool<T>* pool = nullptr;
  std::size_t references = 0;
};

template <typename T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(T* object) : object_(object) {
    if (object_ != nullptr) ++object_->references;
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  [[gnu::always_inline]] ~Ref() {
    if (object_ != nullptr && --object_->references == 0) object_->pool->recycle(object_);
  }

  void reset() { Ref released(std::move(*this)); }

  [[nodiscard]] T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }
  friend bool operator==(const Ref&, const Ref&) = default;

 private:
  T* object_ = nullptr;
};

// It must outlive its references.
template <typename T>
class Pool {
 public:
  // `attached` is about how many bytes each object brings about elsewhere.
  explicit Pool(model::Account& account, std::size_t attached = 0)
      : account_(account), bytes_each_(sizeof(T) + 2 * sizeof(void*) + attached) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  // The object's members are as `clear()` left them.
  Ref<T> take() {
    if (free_count_ == 0) grow();
    return Ref<T>(free_[--free_count_]);
  }

  [[gnu::noinline]] void recycle(T* object) noexcept {
    free_[free_count_++] = object;
    if (is_clearing_) return;
    // Clearing one frees others. A loop takes them in turn, since a chain may be longer than the stack.
    is_clearing_ = true;
    for (std::size_t next = free_count_ - 1; next < free_count_; ++next) free_[next]->clear();
    is_clearing_ = false;
  }

  void for_each_in_use(auto visit) const {
    for (const std::vector<T>& block : blocks_) {
      for (const T& object : block) {
        if (object.references > 0) visit(object);
      }
    }
  }

 private:
  [[gnu::noinline]] void grow() {
    const std::size_t more = std::clamp<std::size_t>(free_.size(), 8, 4096);
    account_.charge(more * bytes_each_);
    free_.resize(free_.size() + more);
    for (T& object : blocks_.emplace_back(more)) {
      object.pool = this;
      free_[free_count_++] = &object;
    }
  }

  std::vector<T*> free_;  // with room for all, so that `recycle` cannot fail
  std::size_t free_count_ = 0;
  bool is_clearing_ = false;
  model::Account& account_;
  std::size_t bytes_each_;
  std::vector<std::vector<T>> blocks_;
};

}  // namespace semcep::cep
