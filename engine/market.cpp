#include "engine/market.h"

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <set>
#include <string>
#include <vector>

#include <fmt/compile.h>
#include <fmt/format.h>

#include "model/diagnostic.h"
#include "model/text.h"

namespace semcep::engine {
namespace {

constexpr std::uint64_t kMostCompanies = 100'000'000;
constexpr std::uint64_t kMostTicks = 1'000'000'000'000;
constexpr std::uint64_t kOpeningMillisecond = 1'704'187'800'000;  // 2024-01-02T09:30:00Z

// SplitMix64. The standard library's distributions differ between platforms.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : state_(mix(mix(seed) + stream)) {}

  std::uint64_t below(std::uint64_t bound) { return mix(state_ += 0x9e3779b97f4a7c15) % bound; }
  bool chance(unsigned percent) { return below(100) < percent; }

  // The rank r in 1..n comes with a chance in proportion to 1/r; this returns r - 1. It draws an octave
  // [2^k, 2^(k+1)), then a rank in it, and keeps that with the chance 2^k/r.
  std::uint64_t zipf(std::uint64_t n) {
    while (true) {
      const std::uint64_t octave = std::uint64_t{1} << below(std::bit_width(n));
      const std::uint64_t rank = octave + below(octave);
      if (rank <= n && below(rank) < octave) return rank - 1;
    }
  }

 private:
  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t state_;
};

// Consonants alone, so that no symbol reads as NULL or another word.
std::string symbol_of(std::uint64_t company) {
  constexpr std::string_view kLetters = "BCDFGHJKLMNPQRSTVWXZ";
  std::string symbol;
  for (; company > 0 || symbol.size() < 4; company /= kLetters.size()) {
    symbol += kLetters[company % kLetters.size()];
  }
  std::ranges::reverse(symbol);
  return symbol;
}

// Hands `text` and then the items on in pieces, so that memory does not grow with their number.
template <typename Append>
void write_items(std::string text, std::uint64_t items, const TextWriter& write, Append append) {
  constexpr std::size_t kPiece = 1 << 16;
  for (std::uint64_t item = 0; item < items; ++item) {
    append(text, item);
    if (text.size() < kPiece) continue;
    if (!write(text)) return;
    text.clear();
  }
  write(text);
}

struct Country {
  std::string_view name;
  unsigned cities;
};
constexpr unsigned kCities = 100;
constexpr std::array<Country, 8> kCountries = {{{"United_States", 35},
                                                {"China", 20},
                                                {"Japan", 15},
                                                {"Germany", 12},
                                                {"France", 8},
                                                {"Brazil", 5},
                                                {"Canada", 4},
                                                {"Kenya", 1}}};
constexpr unsigned kIndustries = 20;
constexpr unsigned kProducts = 30;
constexpr unsigned kProductPercent = 20;
constexpr std::array<unsigned, 10> kSubjectPercents = {70, 60, 50, 40, 30, 20, 10, 5, 2, 1};
constexpr unsigned kPublicPercent = 90;
constexpr unsigned kBankPercent = 10;
constexpr unsigned kParentPercent = 12;
constexpr unsigned kLoansOfABank = 20;

std::string knowledge_preamble() {
  std::string text =
      "@prefix : <http://example.org/market/> .\n"
      "@prefix dbo: <http://dbpedia.org/ontology/> .\n"
      "@prefix dbp: <http://dbpedia.org/property/> .\n"
      "@prefix dbr: <http://dbpedia.org/resource/> .\n"
      "@prefix dct: <http://purl.org/dc/terms/> .\n\n";
  unsigned city = 0;
  for (const Country& country : kCountries) {
    for (unsigned i = 0; i < country.cities; ++i) {
      text += fmt::format(":City{} dbo:country dbr:{} .\n", city++, country.name);
    }
  }
  return text;
}

// One company's statements. Its properties are independent of each other, except that one company in a
// hundred is a star: it has the first value of each, so that a query on all seven has answers at any size.
class Company {
 public:
  Company(const MarketOptions& market, std::uint64_t number, std::string& text)
      : companies_(market.companies),
        number_(number),
        star_(number % 100 == 49),
        random_(market.seed, number + 1),
        text_(text) {}

  void describe() {
    fmt::format_to(std::back_inserter(text_), "\n:Company{} dbp:symbol \"{}\" ;\n  a dbo:Company", number_,
                   symbol_of(number_));
    if (has(0, kPublicPercent)) text_ += ", dbo:PublicCompany";
    const bool bank = random_.chance(kBankPercent);
    if (bank) text_ += ", dbo:Bank";
    state("dbo:location", ":City", {one_of(kCities)});
    state("dbo:industry", ":Industry", {one_of(kIndustries)});
    state("dbo:numberOfEmployees", "", {employees()});
    state("dbo:product", ":Product", some_of(kProducts, [](unsigned) { return kProductPercent; }));
    state("dct:subject", ":Subject",
          some_of(kSubjectPercents.size(), [](unsigned subject) { return kSubjectPercents[subject]; }));
    if (has(0, kParentPercent)) state("dbo:subsidiary", ":Company", others(1 + random_.below(3)));
    state(":supplies", ":Company", others(1 + random_.below(3)));
    if (bank) state(":finances", ":Company", others(kLoansOfABank));
    text_ += " .\n";
  }

 private:
  using Numbers = std::set<std::uint64_t>;

  bool has(unsigned value, unsigned percent) { return (star_ && value == 0) || random_.chance(percent); }
  std::uint64_t one_of(unsigned values) { return star_ ? 0 : random_.below(values); }

  Numbers some_of(unsigned values, unsigned (*percent_of)(unsigned)) {
    Numbers chosen;
    for (unsigned value = 0; value < values; ++value) {
      if (has(value, percent_of(value))) chosen.insert(value);
    }
    return chosen;
  }

  std::uint64_t employees() {
    constexpr std::array<std::uint64_t, 4> kDecades = {100'000, 10'000, 1'000, 100};
    const std::uint64_t decade = kDecades[one_of(kDecades.size())];
    return decade + random_.below(9 * decade);
  }

  // Links favour the first companies, as Zipf keys do; else a wide market would have no chains.
  Numbers others(std::uint64_t draws) {
    Numbers chosen;
    for (; draws > 0 && companies_ > 1; --draws) {
      const std::uint64_t other = random_.zipf(companies_ - 1);
      chosen.insert(other < number_ ? other : other + 1);
    }
    return chosen;
  }

  void state(std::string_view predicate, std::string_view stem, const Numbers& objects) {
    for (const std::uint64_t object : objects) {
      if (object == *objects.begin()) {
        text_.append(" ;\n  ").append(predicate).append(" ");
      } else {
        text_ += ", ";
      }
      text_.append(stem).append(fmt::format_int(object).c_str());
    }
  }

  std::uint64_t companies_;
  std::uint64_t number_;
  bool star_;
  Random random_;
  std::string& text_;
};

// Each company's price walks at random, by up to half a percent a tick.
class Exchange {
 public:
  explicit Exchange(const MarketOptions& market)
      : market_(market), random_(market.seed, 0), cents_(market.companies) {
    for (std::uint32_t& cents : cents_) cents = 1'000 + random_.below(19'000);
  }

  void append_tick(std::string& text, std::uint64_t tick) {
    const std::uint64_t company = next_company(tick);
    const std::uint32_t cents = move_price(cents_[company]);
    const std::uint64_t volume = 1 + random_.below(10'000);
    const auto append = [&](auto layout) {
      std::array<char, 128> line;
      text.append(line.data(), fmt::format_to(line.data(), layout, kOpeningMillisecond + tick,
                                              symbol_of(company), cents / 100, cents % 100, volume));
    };
    if (market_.json_lines) {
      append(FMT_COMPILE("{{\"time\":{},\"symbol\":\"{}\",\"price\":{}.{:02},\"volume\":{}}}\n"));
    } else {
      append(FMT_COMPILE("{},{},{}.{:02},{}\n"));
    }
  }

 private:
  std::uint64_t next_company(std::uint64_t tick) {
    if (tick >= market_.shift) return market_.companies - 1 - random_.zipf(market_.companies);
    return market_.zipf ? random_.zipf(market_.companies) : random_.below(market_.companies);
  }

  std::uint32_t move_price(std::uint32_t& cents) {
    const std::uint32_t reach = cents / 200;
    return cents = std::clamp<std::uint32_t>(cents - reach + random_.below(2 * reach + 1), 500, 99'999);
  }

  const MarketOptions& market_;
  Random random_;
  std::vector<std::uint32_t> cents_;
};

}  // namespace

Market::Market(const MarketOptions& options) : options_(options) {
  if (options.companies < 1 || options.companies > kMostCompanies) {
    throw model::UsageError("a market has from 1 to " + model::with_thousands(kMostCompanies) + " companies");
  }
  if (options.ticks > kMostTicks) {
    throw model::UsageError("a market has at most " + model::with_thousands(kMostTicks) + " ticks");
  }
}

void Market::write_knowledge(const TextWriter& write) const {
  write_items(knowledge_preamble(), options_.companies, write,
              [&](std::string& text, std::uint64_t number) { Company(options_, number, text).describe(); });
}

void Market::write_ticks(const TextWriter& write) const {
  Exchange exchange(options_);
  write_items(options_.json_lines ? "" : "time,symbol,price,volume\n", options_.ticks, write,
              [&](std::string& text, std::uint64_t tick) { exchange.append_tick(text, tick); });
}

}  // namespace semcep::engine
