// The saved state of LiveInputs, in the terms of model::StateWriter. A list starts with its length.
//
// - state: version (1), wall clock, released time, name of the released stream, list of (name, stream as
// text)
// - stream: sources ever, events that are ready, list of sources
// - source: URL as shown, number, position, list of lanes
// - lane: partition, newest time, when it was heard, whether it follows the wall clock, whether it has had
//   rows, CSV header, decimal mark, list of (attribute, date order, digits as time), next graph's number,
//   directives, unfinished text, list of held heartbeats, held events
#pragma once

#include <string>
#include <string_view>

#include "connectors/live/feeds.h"

namespace semcep::connectors {

// The part of a lane from the decimal mark to the list of attributes.
void save_conventions(Conventions& conventions, const model::Schema& schema, model::StateWriter& out);
void restore_conventions(Conventions& conventions, const model::Schema& schema, model::StateReader& in);
// The part of a lane from `whether it has had rows` to the unfinished text.
void save_precedent(Precedent& precedent, const model::Schema& schema, model::StateWriter& out);
void restore_precedent(Precedent& precedent, const model::Schema& schema, model::StateReader& in);

std::string save_feeds(LiveFeeds& feeds, model::Time now, const model::TermTable& terms);

// `feeds` has its streams and sources, and no transports yet. Sources that only the state has are added.
void restore_feeds(LiveFeeds& feeds, std::string_view saved, model::Time now, model::TermTable& terms);

}  // namespace semcep::connectors
