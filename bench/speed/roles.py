"""The knowledge as the peers get it: with every condition answered, for peers/Company.java."""

from pathlib import Path

from counts import Market, stars_of, steps_of_seq


def write_roles(market: Market, path: Path) -> None:
    openers, followers, closers = steps_of_seq(market)
    suppliers = market.having("dbo:industry", ":Industry0")
    roles = {
        "star": stars_of(market),
        "opener": openers,
        "follower": followers,
        "closer": closers,
        "supplier": suppliers,
        "customer": {customer for name in suppliers for customer in market.about[name][":supplies"]},
        "bank": market.having(":finances"),
    }
    symbols = {name: market.about[name]["dbp:symbol"][0].strip('"') for name in market.having("dbp:symbol")}
    with path.open("w") as file:
        for name, symbol in sorted(symbols.items()):
            own = [role for role, companies in roles.items() if name in companies]
            linked = (
                [symbols[other] for other in market.about[name][link]] for link in (":supplies", ":finances")
            )
            print(symbol, *map(" ".join, (own, *linked)), sep="\t", file=file)
