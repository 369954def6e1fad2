#include "kb/store/sorter.h"

#include <algorithm>
#include <numeric>
#include <queue>

#include <sys/mman.h>

namespace semcep::kb {
namespace {

constexpr std::size_t kPieceSize = 4096;

// Huge pages spare most of the page faults, and the TLB misses of a radix pass. Only the room beyond the
// first of them gets the advice, so that a small load stays small.
void reserve_in_huge_pages(std::vector<Record>& records, std::size_t count) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  records.reserve(count);
  const std::size_t bytes = count * sizeof(Record);
  const std::size_t skipped = 2 * kHugePage - reinterpret_cast<std::uintptr_t>(records.data()) % kHugePage;
  if (bytes > skipped)
    madvise(reinterpret_cast<char*>(records.data()) + skipped, bytes - skipped, MADV_HUGEPAGE);
}

// A stable pass for each group of bits in which the records differ, from the lowest.
void sort_by_word(std::vector<Record>& records, std::vector<Record>& spare, auto word) {
  constexpr unsigned kDigitBits = 11;
  constexpr Id kDigitMask = (1U << kDigitBits) - 1;
  Id differing = 0;
  for (const Record& record : records) differing |= word(record) ^ word(records.front());
  for (unsigned shift = 0; shift < 32; shift += kDigitBits) {
    if ((differing >> shift & kDigitMask) == 0) continue;
    std::array<std::size_t, kDigitMask + 1> starts{};
    for (const Record& record : records) ++starts[word(record) >> shift & kDigitMask];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
    for (const Record& record : records) spare[starts[word(record) >> shift & kDigitMask]++] = record;
    records.swap(spare);
  }
}

// A sorted run in a file, read a buffer at a time.
class Run {
 public:
  Run(const ScratchFile& file, std::uint64_t begin, std::uint64_t end, std::size_t buffer_size)
      : file_(file), unread_(begin), end_(end), buffer_(buffer_size), next_(buffer_size) {}

  std::optional<Record> take() {
    if (next_ == buffer_.size()) {
      buffer_.resize(std::min<std::uint64_t>(buffer_.size(), end_ - unread_));
      file_.read(unread_ * sizeof(Record), std::as_writable_bytes(std::span(buffer_)));
      unread_ += buffer_.size();
      next_ = 0;
    }
    if (buffer_.empty()) return std::nullopt;
    return buffer_[next_++];
  }

 private:
  const ScratchFile& file_;
  std::uint64_t unread_;
  std::uint64_t end_;
  std::vector<Record> buffer_;
  std::size_t next_;
};

}  // namespace

void sort_records(std::vector<Record>& records, Unsorted unsorted) {
  std::vector<Record> spare;
  reserve_in_huge_pages(spare, records.size());
  spare.resize(records.size());
  for (auto place = static_cast<std::size_t>(unsorted); place-- > 0;) {
    sort_by_word(records, spare, [place](const Record& record) { return record.triple[place]; });
  }
  sort_by_word(records, spare, [](const Record& record) { return record.graph; });
}

// Sorting takes as much room again.
Sorter::Sorter(std::string folder, std::size_t memory, Unsorted unsorted)
    : folder_(std::move(folder)),
      capacity_(std::max<std::size_t>(1, memory / (2 * sizeof(Record)))),
      unsorted_(unsorted) {}

// All room is taken at once: it costs nothing until it is written, and growing would copy it.
void Sorter::make_room() {
  if (!records_.empty()) spill();
  reserve_in_huge_pages(records_, capacity_);
}

void Sorter::spill() {
  if (!file_) file_.emplace(folder_).drop_name();
  sort_records(records_, unsorted_);
  file_->append(std::as_bytes(std::span(records_)));
  spilled_ += records_.size();
  records_.clear();
}

void Sorter::drain(const std::function<void(std::span<const Record>)>& take) {
  if (file_) {
    spill();
    records_.shrink_to_fit();
    merge(take);
  } else {
    sort_records(records_, unsorted_);
    take(records_);
  }
  records_ = std::vector<Record>();
  file_.reset();
  spilled_ = 0;
}

void Sorter::merge(const std::function<void(std::span<const Record>)>& take) {
  const std::size_t buffer_size =
      std::clamp<std::size_t>(capacity_ / (spilled_ / capacity_ + 1), 64, kPieceSize);
  using Head = std::pair<Record, std::size_t>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  std::vector<Run> runs;
  for (std::uint64_t begin = 0; begin < spilled_; begin += capacity_) {
    Run& run = runs.emplace_back(*file_, begin, std::min(spilled_, begin + capacity_), buffer_size);
    heads.emplace(*run.take(), runs.size() - 1);
  }
  std::vector<Record> piece;
  while (!heads.empty()) {
    const std::size_t run = heads.top().second;
    std::optional<Record> record = heads.top().first;
    heads.pop();
    // Runs often lead for a stretch, which then needs no heap.
    do {
      piece.push_back(*record);
      record = runs[run].take();
    } while (record && piece.size() < kPieceSize && (heads.empty() || *record <= heads.top().first));
    if (record) heads.emplace(*record, run);
    if (piece.size() < kPieceSize && !heads.empty()) continue;
    take(piece);
    piece.clear();
  }
}

}  // namespace semcep::kb
