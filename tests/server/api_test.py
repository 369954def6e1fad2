"""The routes, as a client uses them."""

import json
import re
import time
import unittest

from description import DESCRIPTION, ROOT, operations
from serving import EACH, NUMBERS, START, ServerTest, numbers, wait_until


class Description(ServerTest):
    def test_it_has_every_route_and_no_other(self):
        table = re.findall(
            r'\{"([A-Z]+)", "(/[^"]*)", \w+(, false)?\}', (ROOT / "server/routes.cpp").read_text()
        )
        described = [
            (method, path, operation.get("security") == []) for method, path, operation in operations()
        ]
        self.assertCountEqual([(method, path, bool(is_open)) for method, path, is_open in table], described)

        server = self.serve()
        self.assertEqual(server.get("openapi.json"), DESCRIPTION)
        for path in DESCRIPTION["paths"]:
            allowed = server.ask("PATCH", re.sub(r"{\w+}", "x", path), status=405).headers["Allow"]
            self.assertCountEqual(
                allowed.split(", "), [method for method, each, _ in described if each == path]
            )
        self.assertIn("openapi.json", server.get("nothing", 404)["hint"])


class Programs(ServerTest):
    def test_deploy_list_and_remove(self):
        server = self.serve()
        self.assertEqual(server.get("programs"), {"programs": []})
        deployed = server.deploy("each", EACH)
        self.assertEqual((deployed["state"], deployed["revision"]), ("running", 1))
        self.assertEqual(
            deployed["definition"], {"text": EACH, "params": {}, "outputs": [], "max_delay": None}
        )
        self.assertEqual(deployed["streams"][0]["attributes"][1], {"name": "n", "type": "INTEGER"})
        self.assertEqual(server.deploy("each", deployed["definition"], 200)["revision"], 2)
        self.assertEqual([program["name"] for program in server.get("programs")["programs"]], ["each"])
        self.assertEqual(server.get("programs/eahc", 404)["hint"], "did you mean 'each'?")

        subscriber = server.subscribe("each")
        server.ask("DELETE", "/v1/programs/each", status=204)
        self.assertIsNone(subscriber.next())
        server.ask("DELETE", "/v1/programs/each", status=404)
        self.assertEqual(list((self.folder / "semcep-state/programs").iterdir()), [])
        self.assertEqual(server.deploy("each", EACH)["revision"], 1)

    def test_params_and_a_delay_of_its_own(self):
        server = self.serve()
        text = "PARAM least = 0\n" + EACH.replace("AS e", "AS e { FILTER (e.n >= $least) }")
        server.deploy("each", {"text": text, "params": {"least": "2"}, "max_delay": "5ms"})
        subscriber = server.subscribe("each")
        server.post(numbers([3, 1, 2, 100]))
        self.assertEqual([match["n"] for match in subscriber.take(2)], [2, 3])
        self.assertIn("most", server.deploy("other", {"text": text, "params": {"most": "2"}}, 422)["reason"])

    def test_diagnostics_have_their_places(self):
        server = self.serve()
        wrong = NUMBERS + 'EVENT Each { MATCH numbers AS e SELECT "é😀" AS a, e.tiem AS b }'
        checked = server.ask("POST", "/v1/check", wrong).json
        [error] = checked["diagnostics"]
        self.assertFalse(checked["valid"])
        self.assertEqual(
            wrong.splitlines()[error["line"] - 1][error["column"] - 1 : error["end_column"] - 1], "tiem"
        )
        self.assertEqual(error["hint"], "did you mean 'time'?")
        self.assertEqual(server.deploy("wrong", wrong, 422)["diagnostics"], [error])
        self.assertEqual(server.get("programs"), {"programs": []})

        self.assertEqual(server.ask("POST", "/v1/check", EACH).json, {"valid": True, "diagnostics": []})
        [whole] = server.ask("POST", "/v1/check", NUMBERS).json["diagnostics"]
        self.assertIn("nothing to detect", whole["message"])
        self.assertIsNone(whole["line"])
        for text, message in {
            EACH.replace("TIMESTAMP", 'TIMESTAMP ZONE "Nowhere"'): "unknown time zone",
            "STREAM minutes EVERY 1m EVENT E { MATCH minutes }": "nothing moves the clock",
        }.items():
            self.assertIn(message, server.ask("POST", "/v1/check", text).json["diagnostics"][0]["message"])

    def test_one_from_the_command_line(self):
        self.write("numbers.cep", NUMBERS)
        self.write("each.cep", EACH.replace(NUMBERS, 'INCLUDE "numbers.cep"\n'))
        server = self.serve("each.cep")
        server.post(numbers([1]))
        program = server.wait_for("each", matches=1, editable=False)
        self.assertIn("command line", server.deploy("each", EACH, 409)["reason"])
        server.ask("DELETE", "/v1/programs/each", status=409)
        self.assertTrue(server.ask("POST", "/v1/check", program["definition"]).json["valid"])
        self.assertIn("offers no file", server.deploy("copy", program["definition"], 422)["reason"])

    def test_wrong_calls(self):
        self.write("wrong.cep", "EVENT")
        for arguments, message in {
            "wrong.cep": "wrong.cep:1:",
            "--listen nowhere": "no address",
            "--listen 127.0.0.1:70000": "no address",
            "--resource absent.ttl": "there is no file",
            "--input ticks=ticks.csv": "no connector's URL",
            "--input follow:ticks.csv": "names no stream",
            "--output matches.jsonl": "no connector's URL",
        }.items():
            listen = "" if "--listen" in arguments else "--listen 0"
            self.assertIn(message, self.semcep(f"serve {listen} {arguments}", status=2).stderr)


class Events(ServerTest):
    def test_each_format(self):
        server = self.serve()
        server.deploy("each", EACH)
        subscriber = server.subscribe("each")
        bodies = [
            json.dumps({"time": START + 1, "n": 1}, indent=2),
            json.dumps([{"time": START + n, "n": n} for n in (2, 3)], indent=2),
            numbers([4, 5]),
            f"n;other;time\r\n6;x;{START + 6}\r\n",
            f"{START + 7},7",  # in the declared order, whatever header another post had
        ]
        self.assertEqual([server.post(body)["events"] for body in bodies], [1, 2, 2, 1, 1])
        server.post(iter([numbers([8]).encode(), numbers([9, 10]).encode()]))
        self.assertEqual([match["n"] for match in subscriber.take(10)], list(range(1, 11)))

    def test_graphs(self):
        server = self.serve()
        server.deploy(
            "seen", "STREAM graphs RDF\nEVENT Seen { MATCH graphs AS g { ?s <urn:n> ?n } SELECT ?n }"
        )
        subscriber = server.subscribe("seen")
        time = '"2024-01-01T00:00:00Z"^^<http://www.w3.org/2001/XMLSchema#dateTime>'
        stamp = f"<urn:g> <http://www.w3.org/ns/prov#generatedAtTime> {time} .\n"
        server.post(stamp + "<urn:g> { <urn:s> <urn:n> }", "graphs", status=422)
        server.post(stamp + "<urn:g> { <urn:s> <urn:n> 7 }", "graphs")
        self.assertEqual(subscriber.take(1)[0]["n"], [7])

    def test_to_all_or_to_one(self):
        server = self.serve()
        for name in "a", "b":
            server.deploy(name, EACH)
        server.deploy("c", EACH.replace("numbers", "`other numbers`"))
        self.assertEqual(server.post(numbers([1])), {"events": 1, "programs": ["a", "b"], "skipped": []})
        self.assertEqual(server.post(numbers([2]), program="b")["programs"], ["b"])
        self.assertEqual(server.post(numbers([3, 4, 5]), "other%20numbers")["programs"], ["c"])
        for name, events in {"a": 1, "b": 2, "c": 3}.items():
            server.wait_for(name, events=events, matches=events)
        self.assertIn("'numbers'", server.post(numbers([1]), "number", status=404)["hint"])

    def test_a_bad_event_refuses_its_whole_post(self):
        server = self.serve()
        server.deploy("a", EACH.replace("INTEGER", "STRING"))
        server.deploy("b", EACH)
        good, bad = {"time": START, "n": "1"}, {"time": START, "n": "one"}
        tomorrow = int(time.time() + 86400) * 1000
        for body, line, reason in [
            (f"{json.dumps(good)}\n\n{json.dumps(bad)}\n", 3, "one"),
            (json.dumps([good, bad], indent=1), 6, "one"),
            (f"time,n\n{START},1\n{START},one\n", 3, "one"),
            (numbers([1]) + '{"time":\n', 2, "JSON"),
            (numbers([1]) + '{"n":2}', 2, "time"),
            ('{"other":2}', 1, "keys"),
            (f'{{"time":{tomorrow},"n":2}}', 1, "ahead"),
        ]:
            refusal = server.post(body, status=422)
            self.assertEqual(refusal["line"], line, refusal)
            self.assertIn(reason, refusal["reason"])
        for body in "", "time,n\n", b"\0\1\2":
            server.post(body, status=422)
        server.post(numbers([9]))
        for name in "a", "b":
            self.assertEqual(
                server.subscribe(name, "?recent=9").take(1)[0]["time"], "2023-11-14T22:13:20.009Z"
            )

    def test_a_late_event_is_kept_in_the_log(self):
        server = self.serve()
        server.deploy("each", EACH)
        server.post(numbers([5, 1]))
        server.wait_for("each", events=1, rejected=1)
        [reject] = server.get("programs/each/log")["rejects"]
        self.assertEqual(reject["record"], numbers([1]).strip())
        self.assertIn("late", reject["reason"])

    def test_a_connector_feeds_every_program(self):
        self.write("numbers.jsonl", numbers([1, 2]))
        server = self.serve("--input numbers=follow:numbers.jsonl")
        for name in "a", "b":
            self.assertFalse(server.deploy(name, EACH)["streams"][0]["accepts_posts"])
            server.wait_for(name, matches=2)
        self.assertIn("connector", server.post(numbers([3]), status=409)["reason"])


class Figures(ServerTest):
    def test_plan_throughput_and_metrics(self):
        self.write("even.ttl", "".join(f"<urn:even> <urn:has> {n} .\n" for n in range(0, 100, 2)))
        server = self.serve("--kb even.ttl")
        server.deploy(
            "even", EACH.replace("AS e", "AS e { <urn:even> <urn:has> e.n . FILTER (e.time > NOW() - 1s) }")
        )
        self.assertEqual(server.get("programs/even/plan")["explain"]["keys"], [])
        server.post(numbers(range(40)))
        server.wait_for("even", events=40, matches=20)

        plan = server.get("programs/even/plan")
        step = {"alias": "e", "stream": "numbers", "events": 40, "passed": 20}
        self.assertEqual(plan["funnels"], [{"event": "Each", "steps": [step], "matches": 20}])
        [key] = plan["explain"]["keys"]
        self.assertEqual(
            (key["key"], key["new_keys"], key["blocks"][0]["measured"]["passed"]), ("numbers.n", 40, 20)
        )

        def totals():
            seconds = server.get("programs/even/throughput")["seconds"]
            return [sum(second[name] for second in seconds) for name in ("events", "matches")]

        wait_until(lambda: totals() == [40, 20], "the second to end")
        metrics = server.metrics()
        self.assertEqual(metrics['semcep_events_total{program="even"}'], 40)
        self.assertEqual(metrics['semcep_matches_total{program="even",event="Each"}'], 20)
        self.assertEqual(metrics['semcep_program_state{program="even",state="running"}'], 1)
        self.assertEqual(metrics['semcep_http_responses_total{code="202"}'], 1)
        self.assertEqual(server.get("health"), {"status": "ok"})

    def test_the_demo_matches_and_leaves_nothing_behind(self):
        server = self.serve("--demo")
        [match] = server.subscribe("demo", "?recent=1").take(1)
        self.assertEqual(len(server.get(f"programs/demo/matches/{match['@id']}/why")["events"]), 3)
        server.stop()
        self.assertEqual([file.name for file in self.folder.iterdir()], ["serve.log"])


if __name__ == "__main__":
    unittest.main()
