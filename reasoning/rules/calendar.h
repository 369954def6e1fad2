#pragma once

#include <map>
#include <vector>

#include "reasoning/rules/facts.h"

namespace semcep::reasoning {

// Things that are due at points. Those of one point keep their order.
template <typename Entry>
class Calendar {
 public:
  [[nodiscard]] Point next() const { return days_.empty() ? kAlways : days_.begin()->first; }
  [[nodiscard]] const std::map<Point, std::vector<Entry>>& all() const { return days_; }
  [[nodiscard]] std::size_t memory() const { return 2 * size_ * sizeof(Entry) + days_.size() * kBytesOfDay; }

  void add(Point point, Entry entry) {
    if (latest_ == nullptr || point != latest_point_) turn_to(point);
    latest_->push_back(std::move(entry));
    ++size_;
  }

  // `visit` may add entries for later points.
  void take_until(Point point, const auto& visit) {
    while (!days_.empty() && next() <= point) {
      auto day = days_.extract(days_.begin());
      latest_ = nullptr;
      size_ -= day.mapped().size();
      for (Entry& entry : day.mapped()) visit(entry);
      day.mapped().clear();
      spare_ = std::move(day);
    }
  }

 private:
  static constexpr std::size_t kBytesOfDay = 80;

  void turn_to(Point point) {
    auto day = days_.lower_bound(point);
    if (day == days_.end() || day->first != point) {
      if (spare_) spare_.key() = point;
      day = spare_ ? days_.insert(day, std::exchange(spare_, {})) : days_.try_emplace(day, point);
    }
    latest_ = &day->second;
    latest_point_ = point;
  }

  std::map<Point, std::vector<Entry>> days_;
  typename std::map<Point, std::vector<Entry>>::node_type spare_;  // saves a steady run from allocating
  std::vector<Entry>* latest_ = nullptr;
  Point latest_point_ = 0;
  std::size_t size_ = 0;
};

}  // namespace semcep::reasoning
