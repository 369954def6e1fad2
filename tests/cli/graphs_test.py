"""Steps over events' graphs: several streams at once, blocks asked for each run, TriG output and explain."""

import json
import unittest

from harness import CommandTest

STREAMS = """PREFIX : <http://example.org/>
ONTOLOGY "axioms.ttl"
KNOWLEDGE "rooms.ttl"
STREAM temps (value DOUBLE, time TIMESTAMP, room IRI, floor INTEGER) AS e {
  ?e a :Temperature ; :takenIn e.room ; :hasValue e.value }
STREAM doors (floor INTEGER, door IRI, time TIMESTAMP) AS e { ?e a :Opening ; :takenIn e.door }
EVENT Indoors subClassOf hasLocation some Office
EVENT Hot subClassOf Indoors and (hasValue >= 40)
"""
FILES = {
    "axioms.ttl": """PREFIX : <http://example.org/> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
        :takenIn rdfs:subPropertyOf :hasLocation . :Studio rdfs:subClassOf :Office .""",
    "rooms.ttl": "PREFIX : <http://example.org/> :r1 a :Studio ; :next :r2 . :r2 a :Office . :r3 a :Hall .",
    "temps.csv": """time,room,value,floor
2024-01-01T09:00:00Z,http://example.org/r1,45,1
2024-01-01T09:00:02Z,http://example.org/r3,50,1
2024-01-01T09:00:04Z,http://example.org/r2,20,1
""",
    "doors.csv": """time,door,floor
2024-01-01T09:00:01Z,http://example.org/r2,1
2024-01-01T09:00:03Z,http://example.org/r1,2
""",
}
INPUTS = "--input temps=temps.csv --input doors=doors.csv"


class Graphs(CommandTest):
    def write(self, statement):
        for name, text in (FILES | {"main.cep": STREAMS + statement}).items():
            (self.folder / name).write_text(text)

    def column(self, statement, name):
        self.write(statement)
        return [json.loads(row)[name] for row in self.semcep(f"run main.cep {INPUTS}").stdout.splitlines()]

    def test_a_repeated_step_takes_events_of_all_streams(self):
        statement = """EVENT E { MATCH Indoors AS i TIMES 3 WITHIN 1m PARTITION BY floor
            SELECT SECONDS(FIRST(i.time)) * 100 + SECONDS(i.time) * 10 + SUM(i.floor) AS code }"""
        self.assertEqual(self.column(statement, "code"), [43])

    def test_one_event_is_not_taken_by_a_class_and_by_its_stream(self):
        statement = "EVENT E { MATCH ALL Hot AS h AND temps AS t WITHIN 1m SELECT t.value AS value }"
        self.assertEqual(self.column(statement, "value"), [50, 20])

    def test_a_block_that_is_asked_for_each_run_reads_its_event(self):
        statement = """EVENT E { MATCH ALL temps AS t
            SEQ Indoors AS i { FILTER EXISTS { ?i :hasLocation ?here . t.room :next ?here } }
            WITHIN 1m SELECT SECONDS(i.time) AS second }"""
        self.assertEqual(self.column(statement, "second"), [1, 4])

    def test_each_event_has_a_node_of_its_own(self):
        nodes = self.column("EVENT E { MATCH Indoors AS i SELECT ?i }", "i")
        self.assertEqual(len({node for (node,) in nodes}), 4)

    def test_trig_output_is_an_rdf_stream(self):
        self.write("EVENT Heat { MATCH temps AS t }")
        self.semcep(f"run main.cep {INPUTS} --output heat.trig")
        (self.folder / "next.cep").write_text("""PREFIX : <http://example.org/> STREAM heat RDF
            EVENT E { MATCH :Heat AS h { ?h :t [ :value ?value ] } SELECT MAX(?value) AS value }""")
        rows = self.semcep("run next.cep --input heat.trig").stdout.splitlines()
        found = [(row["time"][-3:], row["value"]) for row in map(json.loads, rows)]
        self.assertEqual(found, [("00Z", 45), ("02Z", 50), ("04Z", 20)])

    def test_explain_shows_the_hierarchy_and_the_unfolding(self):
        self.write("EVENT E { MATCH Hot }")
        explained = json.loads(self.semcep("explain main.cep --format json").stdout)
        hierarchy = {each["name"]: each["builds_on"] for each in explained["definitions"]}
        self.assertEqual(hierarchy, {"Indoors": [], "Hot": ["Indoors"]})
        on_temps, on_doors = explained["unfoldings"]
        self.assertRegex(on_temps["alternatives"][0], r"temps\.room (a|rdf:type) :Office.*temps\.value >= 40")
        self.assertEqual((on_doors["alternatives"], on_doors["obstacle"]), ([], None))
        self.assertIn("unfolds to", self.semcep("explain main.cep").stdout)


if __name__ == "__main__":
    unittest.main()
