#pragma once

#include <cstdint>

namespace semcep::sparql {

// clang-format off
enum class Function : std::uint8_t {
  // Operators. kOr and kAnd take two or more arguments; kIn and kNotIn the value, then the list.
  kOr, kAnd, kNot, kEqual, kNotEqual, kLess, kLessOrEqual, kGreater, kGreaterOrEqual, kIn, kNotIn,
  kAdd, kSubtract, kMultiply, kDivide, kPlus, kNegate,
  // SPARQL 1.1, 17.4
  kBound, kIf, kCoalesce, kSameTerm,
  kIsIri, kIsBlank, kIsLiteral, kIsNumeric, kStr, kLang, kDatatype, kIri, kBnode, kStrDt, kStrLang, kUuid, kStrUuid,
  kStrLen, kSubstr, kUcase, kLcase, kStrStarts, kStrEnds, kContains, kStrBefore, kStrAfter, kEncodeForUri, kConcat,
  kLangMatches, kRegex, kReplace,
  kAbs, kRound, kCeil, kFloor, kRand,
  kNow, kYear, kMonth, kDay, kHours, kMinutes, kSeconds, kTimezone, kTz,
  kMd5, kSha1, kSha256, kSha384, kSha512,
  kCast,
  // XPath's math: functions
  kPi, kExp, kExp10, kLog, kLog10, kPow, kSqrt, kSin, kCos, kTan, kAsin, kAcos, kAtan, kAtan2,
  // RDF-star
  kTriple, kSubject, kPredicate, kObject, kIsTriple,
  // A function of semcep's own, whose IRI is the call's constant.
  kExtension,
  // PREV(a.price [, fallback]) of the pattern language, which replaces it before anything is evaluated.
  kPrev,
  // An IRI that names no function here: calling it is an error value.
  kUnknown,
};

// kFirst and kLast belong to the pattern language.
enum class Aggregate : std::uint8_t { kCount, kSum, kMin, kMax, kAvg, kSample, kGroupConcat, kFirst, kLast };
// clang-format on

}  // namespace semcep::sparql
