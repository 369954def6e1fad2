#include "connectors/live/saved_feeds.h"

#include <algorithm>
#include <array>

#include "model/diagnostic.h"

namespace semcep::connectors {
namespace {

using model::StateReader;
using model::StateWriter;

constexpr std::uint64_t kVersion = 1;

// A choice is stored as its place here.
constexpr std::array kChoices{Choice::kOpen,        Choice::kDecimalPoint,   Choice::kDecimalComma,
                              Choice::kDayFirst,    Choice::kMonthFirst,     Choice::kEpoch,
                              Choice::kCompactDate, Choice::kClockOfMinutes, Choice::kClockOfSeconds};

void save(const Convention& convention, StateWriter& out) {
  out.number(std::ranges::find(kChoices, convention.settled()) - kChoices.begin());
}

Convention read_convention(StateReader& in) { return Convention(kChoices[in.number_below(kChoices.size())]); }

void save(LiveLane& lane, const model::Schema& schema, StateWriter& out) {
  out.text(lane.partition());
  const Progress::Heard& heard = lane.progress.heard();
  out.integer(heard.newest);
  out.integer(heard.at);
  out.number(heard.follows_wall_clock ? 1 : 0);
  save_precedent(lane.precedent, schema, out);
  lane.held.save(out);
}

void restore(LiveLane& lane, const model::Schema& schema, model::Duration downtime, StateReader& in) {
  lane.progress.resume({in.integer(), in.integer(), in.number() != 0}, downtime);
  restore_precedent(lane.precedent, schema, in);
  lane.held.restore(in);
}

// One that this run does not name may be named again, as after a slip in its URL. The latest come first.
std::vector<LiveSource*> worth_saving(LiveFeed& feed) {
  constexpr std::size_t kMostFormer = 8;
  std::vector<LiveSource*> sources;
  for (std::size_t former = 0; LiveSource & source : feed.sources) {
    if (source.transport || ++former <= kMostFormer ||
        std::ranges::any_of(source.lanes, [](const auto& lane) { return !lane->held.empty(); }))
      sources.push_back(&source);
  }
  return sources;
}

std::string save(LiveFeed& feed, const model::TermTable& terms) {
  StateWriter out(&terms);
  out.number(feed.sources_ever);
  out.events(feed.ready, feed.given, *feed.schema);
  const std::vector<LiveSource*> sources = worth_saving(feed);
  out.number(sources.size());
  for (LiveSource* source : sources) {
    out.text(source->shown);
    out.number(source->number);
    out.text(source->transport ? source->transport->position() : source->position);
    out.number(source->lanes.size());
    for (const auto& lane : source->lanes) save(*lane, *feed.schema, out);
  }
  return out.take();
}

void restore(LiveFeeds& feeds, LiveFeed& feed, model::Duration downtime, StateReader in) {
  feed.sources_ever = in.number();
  feed.ready = in.events(*feed.schema);
  for (std::size_t left = in.count(); left > 0; --left) {
    const std::string shown(in.text());
    // URLs that differ in their queries alone are shown alike.
    const auto found = std::ranges::find_if(
        feed.sources, [&](const LiveSource& each) { return each.shown == shown && !each.is_restored; });
    LiveSource& source = found != feed.sources.end()
                             ? *found
                             : feed.sources.emplace_back(LiveSource{.shown = shown, .has_ended = true});
    source.is_restored = true;
    source.number = in.number();
    source.position = in.text();
    for (std::uint64_t lanes = in.number(); lanes > 0; --lanes)
      restore(feeds.lane_of(feed, source, std::string(in.text())), *feed.schema, downtime, in);
  }
  if (!in.at_end()) StateReader::fail();
  for (LiveSource& source : feed.sources) {
    if (!source.is_restored) source.number = feed.sources_ever++;
  }
}

}  // namespace

void save_conventions(Conventions& conventions, const model::Schema& schema, StateWriter& out) {
  save(conventions.decimal_mark(), out);
  out.number(schema.attributes.size());
  for (std::size_t attribute = 0; attribute < schema.attributes.size(); ++attribute) {
    out.text(schema.attributes[attribute].name);
    save(conventions.date_order(attribute), out);
    save(conventions.digits_as_time(attribute), out);
  }
}

void restore_conventions(Conventions& conventions, const model::Schema& schema, StateReader& in) {
  conventions.decimal_mark() = read_convention(in);
  for (std::size_t left = in.count(); left > 0; --left) {
    const std::size_t attribute =
        std::ranges::find(schema.attributes, in.text(), &model::Attribute::name) - schema.attributes.begin();
    const Convention order = read_convention(in);
    const Convention digits = read_convention(in);
    if (attribute == schema.attributes.size()) continue;
    conventions.date_order(attribute) = order;
    conventions.digits_as_time(attribute) = digits;
  }
}

void save_precedent(Precedent& precedent, const model::Schema& schema, StateWriter& out) {
  out.number(precedent.has_rows ? 1 : 0);
  out.text(precedent.header);
  save_conventions(precedent.conventions, schema, out);
  out.number(precedent.next_graph);
  out.text(precedent.directives);
  out.text(precedent.unfinished);
}

void restore_precedent(Precedent& precedent, const model::Schema& schema, StateReader& in) {
  precedent.has_rows = in.number() != 0;
  precedent.header = in.text();
  restore_conventions(precedent.conventions, schema, in);
  precedent.next_graph = in.number();
  precedent.directives = in.text();
  precedent.unfinished = in.text();
}

std::string save_feeds(LiveFeeds& feeds, model::Time now, const model::TermTable& terms) {
  StateWriter out;
  out.number(kVersion);
  out.integer(now);
  out.integer(feeds.released.first);
  out.text(feeds.released.second == 0 ? "" : feeds.streams[feeds.released.second].schema->name);
  out.number(feeds.streams.size());
  for (LiveFeed& feed : feeds.streams) {
    out.text(feed.schema->name);
    out.text(save(feed, terms));
  }
  return out.take();
}

void restore_feeds(LiveFeeds& feeds, std::string_view saved, model::Time now, model::TermTable& terms) {
  StateReader in(saved);
  if (in.number() != kVersion)
    throw model::DataError("the saved state of the live sources was written by a newer version");
  const model::Duration downtime = model::shifted(now, -std::max<model::Time>(in.integer(), 0));
  feeds.released.first = in.integer();
  const std::string_view released_stream = in.text();
  for (std::uint64_t left = in.number(); left > 0; --left) {
    const std::string_view name = in.text();
    const std::string_view stream = in.text();
    const auto feed =
        std::ranges::find_if(feeds.streams, [&](const LiveFeed& each) { return each.schema->name == name; });
    if (feed == feeds.streams.end()) continue;
    if (name == released_stream) feeds.released.second = feed - feeds.streams.begin();
    restore(feeds, *feed, downtime, StateReader(stream, &terms));
  }
  if (!in.at_end()) StateReader::fail();
}

}  // namespace semcep::connectors
