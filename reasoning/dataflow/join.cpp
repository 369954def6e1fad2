#include "reasoning/dataflow/join.h"

#include <array>

#include "reasoning/row_map.h"
#include "sparql/operators.h"

namespace semcep::reasoning {
namespace {

using model::Value;
using Kind = JoinSpec::Kind;

class Join final : public Operator {
 public:
  Join(const Delta& left, const Delta& right, JoinSpec spec, const model::TermTable& terms,
       model::Account& account)
      : Operator(spec.output.size() + (spec.kind == Kind::kFlag ? 1 : 0), account),
        inputs_{&left, &right},
        spec_(std::move(spec)),
        terms_(terms),
        sides_{RowMap<Member>(left.width()), RowMap<Member>(right.width())},
        buckets_(spec_.keys.size() + spec_.equal.size()),
        key_(buckets_.width()),
        both_(left.width() + right.width()) {}

  void run(Steps /*steps*/) override {
    for (const std::size_t side : {kLeft, kRight}) {
      const Delta& input = *inputs_[side];
      sides_[side].prefetch(input.size(), [&](std::size_t index) { return input.row(index); });
      buckets_.prefetch(input.size(), [&](std::size_t index) { return key_of(side, input.row(index)); });
    }
    in_step_order(
        *inputs_[kLeft], *inputs_[kRight], [this](std::size_t index) { take<kLeft>(index); },
        [this](std::size_t index) { take<kRight>(index); });
  }

  [[nodiscard]] std::size_t memory() const override {
    return sides_[kLeft].memory() + sides_[kRight].memory() + buckets_.memory();
  }
  void mark(model::LiveTerms& live) const override {
    for (const RowMap<Member>& side : sides_) side.mark(live);
    if (spec_.condition) spec_.condition->mark(live);
  }

 private:
  static constexpr std::size_t kLeft = 0;
  static constexpr std::size_t kRight = 1;

  // A distinct row, in the list of its side and key.
  struct Member {
    std::int64_t count = 0;
    RowId bucket = kNoRow;
    RowId previous = kNoRow;
    RowId next = kNoRow;
    std::uint32_t partners = 0;  // of a left row: the distinct right ones that fit it
  };
  struct Bucket {
    std::array<RowId, 2> first{kNoRow, kNoRow};
  };

  template <std::size_t kSide>
  void take(std::size_t index) {
    const Value* row = inputs_[kSide]->row(index);
    const Change change = inputs_[kSide]->change(index);
    const auto [id, is_new] = sides_[kSide].add(row);
    if (is_new) link(kSide, id);
    Member& member = sides_[kSide].at(id);
    member.count += change.weight;
    if constexpr (kSide == kLeft) {
      meet_right_rows(row, member, change, is_new);
    } else {
      meet_left_rows(row, member.bucket, change, (is_new ? 1 : 0) - (member.count == 0 ? 1 : 0));
    }
    if (member.count == 0) unlink(kSide, id);
  }

  void meet_right_rows(const Value* row, Member& member, Change change, bool is_new) {
    if (is_new || spec_.kind != Kind::kFlag) {
      const RowMap<Member>& right = sides_[kRight];
      member.partners = 0;
      for (RowId other = buckets_.at(member.bucket).first[kRight]; other != kNoRow;
           other = right.at(other).next) {
        if (!fit(row, right[other])) continue;
        ++member.partners;
        if (spec_.kind != Kind::kFlag) add_pair(times(change, right.at(other).count));
      }
    }
    add_alone(row, member.partners > 0, change);
  }

  // `presence` is 1 if the row has just come, and -1 if its last copy has gone.
  void meet_left_rows(const Value* row, RowId bucket, Change change, int presence) {
    if (spec_.kind == Kind::kFlag && presence == 0) return;
    RowMap<Member>& left = sides_[kLeft];
    for (RowId other = buckets_.at(bucket).first[kLeft]; other != kNoRow; other = left.at(other).next) {
      if (!fit(left[other], row)) continue;
      Member& member = left.at(other);
      if (spec_.kind != Kind::kFlag) add_pair(times(change, member.count));
      const bool had_partner = member.partners > 0;
      member.partners += presence;
      if (had_partner == (member.partners > 0)) continue;
      add_alone(left[other], had_partner, {-member.count, change.step});
      add_alone(left[other], !had_partner, {member.count, change.step});
    }
  }

  // Leaves the two in `both_`.
  bool fit(const Value* left, const Value* right) {
    Value* cell = both_.data();
    for (std::size_t column = 0; column < sides_[kLeft].width(); ++column) *cell++ = left[column];
    for (std::size_t column = 0; column < sides_[kRight].width(); ++column) *cell++ = right[column];
    bool overlaps = !spec_.needs_overlap || !spec_.keys.empty();
    for (const auto [in_left, in_right] : spec_.loose) {
      if (!left[in_left].is_bound()) {
        both_[in_left] = right[in_right];
      } else if (right[in_right].is_bound()) {
        if (left[in_left] != right[in_right]) return false;
        overlaps = true;
      }
    }
    return overlaps && (!spec_.condition || spec_.condition->holds(both_));
  }

  void add_pair(Change change) { gather(both_.data(), spec_.output, out.add(change)); }

  void add_alone(const Value* left, bool has_partner, Change change) {
    if (spec_.kind == Kind::kInner || (spec_.kind == Kind::kOptional && has_partner)) return;
    Value* cell = out.add(change);
    for (const std::size_t column : spec_.output)
      *cell++ = column < sides_[kLeft].width() ? left[column] : Value();
    if (spec_.kind == Kind::kFlag) *cell = Value::boolean(has_partner);
  }

  const Value* key_of(std::size_t side, const Value* row) {
    const auto cell_of = [&](JoinSpec::Pair pair) { return row[side == kLeft ? pair.left : pair.right]; };
    Value* cell = key_.data();
    for (const JoinSpec::Pair pair : spec_.keys) *cell++ = cell_of(pair);
    for (const JoinSpec::Pair pair : spec_.equal)
      *cell++ = Value::integer(static_cast<std::int64_t>(sparql::hash_by_value(cell_of(pair), terms_)));
    return key_.data();
  }

  void link(std::size_t side, RowId id) {
    Member& member = sides_[side].at(id);
    member.bucket = buckets_.add(key_of(side, sides_[side][id])).first;
    member.next = std::exchange(buckets_.at(member.bucket).first[side], id);
    if (member.next != kNoRow) sides_[side].at(member.next).previous = id;
  }

  void unlink(std::size_t side, RowId id) {
    RowMap<Member>& rows = sides_[side];
    const Member& member = rows.at(id);
    Bucket& bucket = buckets_.at(member.bucket);
    (member.previous == kNoRow ? bucket.first[side] : rows.at(member.previous).next) = member.next;
    if (member.next != kNoRow) rows.at(member.next).previous = member.previous;
    if (bucket.first[kLeft] == kNoRow && bucket.first[kRight] == kNoRow) buckets_.erase(member.bucket);
    rows.erase(id);
  }

  std::array<const Delta*, 2> inputs_;
  JoinSpec spec_;
  const model::TermTable& terms_;
  std::array<RowMap<Member>, 2> sides_;
  RowMap<Bucket> buckets_;
  std::vector<Value> key_;
  std::vector<Value> both_;
};

}  // namespace

std::unique_ptr<Operator> make_join(const Delta& left, const Delta& right, JoinSpec spec,
                                    const model::TermTable& terms, model::Account& account) {
  return std::make_unique<Join>(left, right, std::move(spec), terms, account);
}

}  // namespace semcep::reasoning
