#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace semcep::reasoning {

// First in, first out, in one piece of memory. Unlike a std::deque, an empty one has none.
template <typename T>
class Queue {
 public:
  [[nodiscard]] std::size_t size() const { return end_ - begin_; }
  [[nodiscard]] bool empty() const { return end_ == begin_; }
  [[nodiscard]] std::span<const T> items() const { return {items_.data() + begin_, size()}; }
  [[nodiscard]] const T& operator[](std::size_t index) const { return items_[begin_ + index]; }
  [[nodiscard]] T& operator[](std::size_t index) { return items_[begin_ + index]; }
  [[nodiscard]] const T& front() const { return items_[begin_]; }
  [[nodiscard]] const T& back() const { return items_[end_ - 1]; }
  [[nodiscard]] T& back() { return items_[end_ - 1]; }
  [[nodiscard]] std::size_t memory() const { return items_.capacity() * sizeof(T); }

  // Returns the new items, for the caller to fill.
  T* extend(std::size_t count) {
    if (end_ + count > items_.size()) make_room(count);
    end_ += count;
    return items_.data() + end_ - count;
  }
  void push(T item) { *extend(1) = std::move(item); }
  void pop_front(std::size_t count = 1) { begin_ += count; }
  void pop_back() { --end_; }
  void clear() { begin_ = end_ = 0; }

 private:
  void make_room(std::size_t count) {
    if (begin_ > 0) std::move(items_.data() + begin_, items_.data() + end_, items_.data());
    end_ -= begin_;
    begin_ = 0;
    items_.resize(std::max(items_.size(), (end_ + count) * 3 / 2));
  }

  std::vector<T> items_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace semcep::reasoning
