"""Awkward keys, values, sizes and mixtures of sources give the answers written here."""

import json

from fault_proxy import FaultProxy, row_cap, xml
from fixtures import PREFIXES, SOME_PLANS, EndpointTest, column, program, publish, publish_everywhere, ticks
from servers import Fuseki, Virtuoso

STRINGS = [
    "plain",
    'say "hi"',
    "it's",
    "back\\slash",
    "ends in \\",
    "\\u0041",
    "two\nlines",
    "tab\there",
    "Škoda Café",
    "東京",
    "🚀",
    "a+b&c=d%20#e",
    "<b> } ?x {",
    "42",
    '" } ?x ?p ?o . FILTER (true) { "',
    "\\u0022 } #",
    "\x7f \x9b \u202e",
]


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


class AnswerTest(EndpointTest):
    def prepare(self, turtle, text, keys):
        """Returns the sources that hold `turtle`, by name."""
        self.write({"kb.ttl": PREFIXES + turtle, "program.cep": text, "ticks.jsonl": ticks(keys)})
        return {"dump": "kb.ttl"} | publish_everywhere(PREFIXES + turtle)

    def expect(self, sources, name, expected, plans=SOME_PLANS):
        def check(source, plan):
            self.assertEqual(column(self.output_of(self.detect(source, plan)), name), expected)

        self.each(check, {f"{kind} {plan}": (sources[kind], plan) for kind in sources for plan in plans})

    def with_xml(self, sources):
        proxies = {kind: FaultProxy(sources[kind], xml) for kind in ("Virtuoso", "Fuseki") if kind in sources}
        return sources | {f"{kind} in XML": self.enterContext(proxies[kind]).url for kind in proxies}


class QuotedTriples(AnswerTest):
    TURTLE = PREFIXES + ':a :key "a" {| :by :x |} . << :a :key "b" >> :by :y . [] :key "c" {| :by :z |} .'
    KNOWN_WHOLE = "BIND (<< :a :key t.key >> AS ?claim) ?claim :by ?who"

    def check(self, block, expected):
        self.write({"kb.ttl": self.TURTLE, "program.cep": program(block), "ticks.jsonl": ticks("abcd")})
        sources = {"dump": "kb.ttl", "Fuseki": publish(self.TURTLE, Fuseki)}
        self.expect(self.with_xml(sources), "key", expected)

    def test_a_reply_holds_them(self):
        self.check("<< ?x :key t.key >> :by ?who FILTER (isIRI(?x))", ["a", "b"])

    def test_one_is_asked_about(self):
        self.check(self.KNOWN_WHOLE, ["a", "b"])

    def test_a_server_without_them_refuses(self):
        block = "?x :key t.key . << :a :key 1 >> :by ?x"
        self.write({"program.cep": program(block), "ticks.jsonl": ticks("a")})
        run = self.detect(publish(PREFIXES + ':a :key "a" .'))
        self.assertEqual(run.returncode, 1)
        self.assertIn("HTTP status 400", run.stderr)


class Keys(AnswerTest):
    def check_keys(self, key_type, terms, keys, expected):
        """Node i has the i-th term as its key; `expected` lists the nodes that each match finds."""
        turtle = "".join(
            f":n{number} :key {term} ; :number {number} .\n" for number, term in enumerate(terms)
        )
        sources = self.prepare(turtle, program("?x :key t.key ; :number ?n", "?n", key_type), keys)
        self.expect(self.with_xml(sources), "n", expected)

    def test_strings(self):
        keys = [*STRINGS, "PLAIN", "plai", "A", '"']
        self.check_keys("STRING", map(literal, STRINGS), keys, [[n] for n in range(len(STRINGS))])

    def test_a_string_is_an_xsd_string_and_nothing_else(self):
        terms = ['"a"', '"a"^^xsd:string', '"a"@en', '"b"^^xsd:string', '"c"@en', "7", '"d"^^:code']
        self.check_keys("STRING", terms, ["a", "b", "c", "7", "d"], [[0, 1], [3]])

    def test_integers(self):
        numbers = [0, 1, -5, 2**31, 2**53 + 1, 2**63 - 1]
        terms = [*numbers, '"7"', "true", "false"]
        self.check_keys("INTEGER", terms, [*numbers, 7, 2**53], [[n] for n in range(len(numbers))])

    def test_booleans(self):
        self.check_keys("BOOLEAN", ["true", "false", "1", "0", '"true"'], [False, True], [[1], [0]])

    def test_iris(self):
        iris = [f"http://example.org/{end}" for end in ("a", "Café", "a%20b", "x?y=1&z#f", "AT&T_(firm)")]
        terms = [*(f"<{iri}>" for iri in iris), '"http://example.org/text"']
        self.check_keys("IRI", terms, [*iris, "http://example.org/text"], [[n] for n in range(len(iris))])

    def test_an_unbound_key_is_no_wildcard(self):
        self.check_keys("STRING", ['"a"', '"b"'], [None, "b", None, "a", None], [[1], [0]])

    def test_an_unbound_key_excludes_nothing(self):
        text = program("FILTER NOT EXISTS { ?x :key t.key }")
        self.expect(self.prepare(':a :key "a" .', text, [None, "a", "b"]), "key", [None, "b"])

    def test_two_keys_in_one_block(self):
        turtle = ':a :key "a" ; :supplies :b . :b :key "b" ; :supplies :c . :c :key "c" .'
        text = PREFIXES + (
            'STREAM ticks (time TIMESTAMP FORMAT "s", key STRING)\n'
            "EVENT Found { MATCH ALL ticks AS s SEQ ticks AS t { ?x :key s.key ; :supplies/:key t.key }\n"
            "  WITHIN 1m SELECT CONCAT(s.key, t.key) AS pair }"
        )
        self.expect(self.prepare(turtle, text, "abcab"), "pair", ["ab", "bc", "ab", "ab"])


class Values(AnswerTest):
    def test_values_come_back_as_they_were_stored(self):
        values = {literal(text): text for text in STRINGS} | {
            '""': "",
            '" padded "': " padded ",
            '"Köln"@de': "Köln",
            "true": True,
            "false": False,
            "-12": -12,
            "9007199254740993": 9007199254740993,
            "1234567.891": 1234567.891,
            "1.5e3": 1500,
            '"2014-05-27T09:30:00Z"^^xsd:dateTime': "2014-05-27T09:30:00Z",
            '"2014-05-27"^^xsd:date': "2014-05-27",
            '"x1"^^:code': "x1",
            ":Zürich": "http://example.org/Zürich",
        }
        turtle = "".join(f":n{key} :key {key} ; :value {term} .\n" for key, term in enumerate(values))
        sources = self.prepare(
            turtle, program("?x :key t.key ; :value ?v", "?v", "INTEGER"), range(len(values))
        )
        self.expect(self.with_xml(sources), "v", [[value] for value in values.values()])

    def test_a_respelled_constant_holds_under_every_plan(self):
        turtle = ':a :key "a" ; :value 0.1e0 . :b :key "b" ; :value 0.2e0 .'
        self.expect(self.prepare(turtle, program("?x :key t.key ; :value 0.1e0"), "ab"), "key", ["a"])

    def test_doubles_keep_their_digits(self):
        turtle = ':a :key "a" ; :value 1234567.891e0 . :b :key "b" ; :value 1234567.8e0 .'
        text = program("?x :key t.key ; :value ?v FILTER (?v > 1234567.85)", "?v")
        self.expect(self.with_xml(self.prepare(turtle, text, "ab")), "v", [[1234567.891]])


class Sizes(AnswerTest):
    def companies(self, count):
        return "".join(f':c{n} :key "k{n}" ; :size {n % 3} .\n' for n in range(count))

    def test_more_keys_than_one_request_takes(self):
        keys = [f"k{n}" for n in range(4500)]
        sources = self.prepare(self.companies(4400), program("?x :key t.key ; :size 1"), keys)
        self.expect(sources, "key", keys[1:4400:3], ["--plan auto", "--plan single"])

    def test_a_real_row_cap(self):
        """It is below the size of a prefetch, of a batch's answer, and of one key's answer."""
        turtle = self.companies(300) + "".join(f":c7 :tag {tag} .\n" for tag in range(45))
        keys = [f"k{n % 310}" for n in range(1000)]
        self.write({"program.cep": program("?x :key t.key ; :size 1"), "ticks.jsonl": ticks(keys)})
        with Virtuoso(max_rows=20) as server:
            sources = {"Virtuoso": server.load(PREFIXES + turtle, triples=645)}
            self.assertEqual(len(server.select("SELECT * { ?s ?p ?o }")), 20)
            expected = [key for key in keys if int(key[1:]) < 300 and int(key[1:]) % 3 == 1]
            self.expect(sources, "key", expected, ["--plan auto", "--plan single", "--plan multi"])

            self.write(
                {"program.cep": program("?x :key t.key ; :tag ?tag", "?tag"), "ticks.jsonl": ticks(["k7"])}
            )
            run = self.detect(sources["Virtuoso"])
        self.assertEqual(column(self.output_of(run), "tag"), [list(range(45))])

    def test_a_round_cap_with_no_header(self):
        keys = [f"k{n}" for n in range(500)]
        sources = self.prepare(self.companies(500), program("?x :key t.key ; :size 1"), keys)
        with FaultProxy(sources["Fuseki"], row_cap(50, silent=True)) as proxy:
            self.expect({"Fuseki": proxy.url}, "key", keys[1::3], ["--plan auto", "--plan single"])


class BlankNodes(AnswerTest):
    TURTLE = """
        :a :key "a" ; :address [ :city :Ulm ; :zip 1 ], [ :city :Lyon ; :zip 2 ] .
        :b :key "b" ; :address [ :city :Lyon ; :zip 3 ; :note "new" ] .
        :c :key "c" ; :address _:shared . :d :key "d" ; :address _:shared . _:shared :city :Ulm ; :zip 4 .
        [] :key "e" ; :address [ :city :Lyon ; :zip 5 ] .
    """

    def check_block(self, block, expected):
        self.expect(self.prepare(self.TURTLE, program(block, "?zip"), "abcdef"), "zip", expected)

    def test_a_join_through_one(self):
        self.check_block("?x :key t.key ; :address [ :city :Lyon ; :zip ?zip ]", [[2], [3], [5]])

    def test_a_path_through_one(self):
        self.check_block("?x :key t.key ; :address/:zip ?zip", [[1, 2], [3], [4], [4], [5]])

    def test_an_optional_part_of_one(self):
        block = "?x :key t.key ; :address ?a . OPTIONAL { ?a :city :Ulm ; :zip ?zip }"
        self.check_block(block, [[1], [], [4], [4], []])

    def test_a_negated_part_of_one(self):
        block = "?x :key t.key ; :address ?a . ?a :zip ?zip . FILTER NOT EXISTS { ?a :note [] }"
        self.check_block(block, [[1, 2], [4], [4], [5]])

    def test_a_join_across_events_is_refused(self):
        text = PREFIXES + (
            'STREAM ticks (time TIMESTAMP FORMAT "s", key STRING)\n'
            "EVENT Found { MATCH ALL ticks AS s { ?x :key s.key ; :address ?shared }\n"
            "  SEQ ticks AS t { ?y :key t.key ; :address ?shared } WITHIN 1m SELECT t.key AS key }"
        )
        sources = self.prepare(self.TURTLE, text, "abcd")
        self.assertEqual(column(self.output_of(self.detect(sources.pop("dump")))), ["d"])

        def check(source, plan):
            run = self.detect(source, plan)
            self.assertEqual(run.returncode, 1, run.stdout)
            self.assertIn("blank node", run.stderr)

        self.each(check, {f"{kind} {plan}": (sources[kind], plan) for kind in sources for plan in SOME_PLANS})


class Mixtures(AnswerTest):
    COMPANIES = ':a :key "a" ; :site :Ulm . :b :key "b" ; :site :Austin . :c :key "c" ; :site :Lyon .\n'
    PLACES = ":Ulm :in :Germany . :Lyon :in :France . :Austin :in :USA . :France :in :Europe .\n"
    MORE_PLACES = ":Germany :in :Europe .\n"

    def check_mixtures(self, block, first, second, second_name, expected):
        """Each of the two graphs is held by each kind of source."""
        self.write({"program.cep": program(block), "ticks.jsonl": ticks("abcda")})
        self.write({"first.ttl": PREFIXES + first, "second.ttl": PREFIXES + second})
        self.output_of(self.attempt("kb load store second.ttl"))
        firsts = {"dump": "first.ttl"} | publish_everywhere(PREFIXES + first)
        seconds = {"store": "store"} | publish_everywhere(PREFIXES + second)
        sources = {f"{a}+{b}": f"{firsts[a]} --kb {second_name}{seconds[b]}" for a in firsts for b in seconds}
        self.expect(sources, "key", list(expected))

    def test_a_path_crosses_unnamed_sources(self):
        block = "?x :key t.key ; :site/:in+ :Europe"
        self.check_mixtures(block, self.COMPANIES + self.MORE_PLACES, self.PLACES, "", "aca")

    def test_a_negation_sees_all_unnamed_sources(self):
        block = "?x :key t.key FILTER NOT EXISTS { ?x :site/:in :Germany }"
        self.check_mixtures(block, self.COMPANIES, self.PLACES, "", "bc")

    def test_a_service_sees_only_its_source(self):
        block = "?x :key t.key ; :site ?site . SERVICE places { ?site :in+ :Europe }"
        self.check_mixtures(block, self.COMPANIES + self.MORE_PLACES, self.PLACES, "places=", "c")

    def test_a_service_takes_a_key(self):
        block = "SERVICE firms { ?x :key t.key ; :site ?site } MINUS { ?site :in :USA }"
        self.check_mixtures(block, self.PLACES, self.COMPANIES, "firms=", "aca")

    def test_the_program_names_the_endpoints(self):
        companies, places = publish(PREFIXES + self.COMPANIES), publish(PREFIXES + self.PLACES, Fuseki)
        knowledge = f'KNOWLEDGE "{companies}"\nKNOWLEDGE places "{places}"'
        block = "?x :key t.key ; :site ?site . SERVICE places { ?site :in :USA }"
        self.write({"program.cep": program(block, knowledge=knowledge), "ticks.jsonl": ticks("abcd")})
        self.assertEqual(column(self.output_of(self.attempt("run program.cep --input ticks.jsonl"))), ["b"])
