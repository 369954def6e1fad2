#include "tests/fuzz/events.h"
#include "tests/fuzz/target.h"

void semcep::tests::fuzz(std::string_view input) { fuzz_events("ticks.jsonl", input); }
