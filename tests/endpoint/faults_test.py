"""Whatever an endpoint does, a run gives the right answer or fails clearly. It never loses a match."""

import base64
import itertools

import fault_proxy as faults
from fault_proxy import FaultProxy, at, mishap, status
from fixtures import PREFIXES, EndpointTest, column, program, publish, ticks
from servers import Fuseki, free_ports

# Lost rows would lose matches through :sector, and add wrong ones through :banned.
BLOCK = "?x :key t.key ; :sector :Metal ; :size ?size . FILTER NOT EXISTS { ?x :banned true }"
TURTLE = PREFIXES + "".join(
    f':c{n} :key "k{n}" ; :sector {":Metal" if n % 2 else ":Food"} ;\n'
    f'  :size {n} ; :banned {"false" if n % 3 else "true"} .\n'
    for n in range(24)
)
KEYS = [f"k{n}" for n in range(26)]
MATCHES = [f"k{n}" for n in range(24) if n % 2 and n % 3]
PLANS = ["--plan auto", "--plan multi"]
SHORT_TIMEOUT = {"SEMCEP_KB_TIMEOUT": "2s"}
FOR_EVER = 10**9
MALFORMED = "not a whole SPARQL result"

# Each with what the message must say if it never ends.
PASSING_FAULTS = {
    "429": (faults.throttle("1"), "429"),
    "500": (status(500), "500"),
    "503": (status(503), "503"),
    "no reply": (mishap("drop"), "returned nothing"),
    "cut": (mishap("cut"), "partial"),
    "silence": (mishap("silence"), "timed out"),
    "stall": (mishap("stall"), "timed out"),
}
OTHER_FAULTS = {
    "400": (status(400, "Unknown keyword"), "400.*Unknown keyword"),
    "404": (status(404), "404"),
    "empty 200": (status(200, "", {"Content-Type": faults.JSON}), MALFORMED),
    "204": (status(204, ""), MALFORMED),
    "other JSON": (status(200, '{"error": "busy"}', {"Content-Type": faults.JSON}), MALFORMED),
    "HTML": (faults.html, MALFORMED),
    "half of the JSON": (mishap("unframed"), MALFORMED),
    "half of the XML": (mishap("unframed", faults.XML), MALFORMED),
    "anytime": (faults.anytime, "part of the answer"),
}


class FaultTest(EndpointTest):
    @classmethod
    def setUpClass(cls):
        cls.url = publish(TURTLE)

    def setUp(self):
        super().setUp()
        self.write({"program.cep": program(BLOCK), "ticks.jsonl": ticks(KEYS)})

    def assert_right(self, run):
        self.assertEqual(column(self.output_of(run)), MATCHES)

    def assert_clear_failure(self, run, url, cause):
        self.assertEqual(run.returncode, 1, run.stderr)
        self.assertRegex(run.stderr.replace(url.split("?")[0], "ENDPOINT"), cause)
        self.assertIn(url.split("/")[2], run.stderr)
        found = column(run.stdout)
        self.assertEqual(found, MATCHES[: len(found)])


class Faults(FaultTest):
    def request_count(self, plan):
        with FaultProxy(self.url) as proxy:
            self.assert_right(self.detect(proxy.url, plan))
        return len(proxy.requests)

    def each_fault(self, check, table, places):
        """`places` chooses request numbers from the count of a healthy run."""
        trials = {}
        for plan in PLANS:
            for number, name in itertools.product(places(self.request_count(plan)), table):
                trials[f"{name} at request {number} {plan}"] = (*table[name], number, plan)
        self.each(check, trials, at_once=64)  # they mostly sleep

    def test_a_passing_fault_is_retried(self):
        def check(fault, _, number, plan):
            with FaultProxy(self.url, at({number}, fault)) as proxy:
                self.assert_right(self.detect(proxy.url, plan, SHORT_TIMEOUT))
            self.assertGreater(len(proxy.requests), number + 1)

        self.each_fault(check, PASSING_FAULTS, range)

    def test_one_bad_reply_is_never_believed(self):
        def check(fault, cause, number, plan):
            with FaultProxy(self.url, at({number}, fault)) as proxy:
                run = self.detect(proxy.url, plan)
            if run.returncode == 0:
                self.assert_right(run)
            else:
                self.assert_clear_failure(run, proxy.url, cause)

        self.each_fault(check, OTHER_FAULTS, range)

    def test_a_lasting_fault_ends_the_run(self):
        def check(fault, cause, number, plan):
            with FaultProxy(self.url, at(range(number, FOR_EVER), fault)) as proxy:
                self.assert_clear_failure(self.detect(proxy.url, plan, SHORT_TIMEOUT), proxy.url, cause)

        self.each_fault(check, PASSING_FAULTS | OTHER_FAULTS, lambda count: {0, count - 1})

    def test_capped_results_are_completed(self):
        def check(url, rows, plan):
            with FaultProxy(url, faults.row_cap(rows)) as proxy:
                self.assert_right(self.detect(proxy.url, plan))

        urls = {"Virtuoso": self.url, "Fuseki": publish(TURTLE, Fuseki)}
        trials = itertools.product(urls, (3, 8, 12), [*PLANS, "--plan single"])
        self.each(check, {f"{kind} {rows} {plan}": (urls[kind], rows, plan) for kind, rows, plan in trials})

    def test_retry_after_is_obeyed(self):
        with FaultProxy(self.url, at({0}, faults.throttle("2"))) as proxy:
            self.assert_right(self.detect(proxy.url))
        first, *later = proxy.requests
        self.assertGreaterEqual(min(request.arrival for request in later) - first.arrival, 2)

    def test_nobody_listens(self):
        url = f"http://127.0.0.1:{free_ports(1)[0]}/sparql"
        self.assert_clear_failure(self.detect(url), url, "(?i)connect")

    def test_the_client_names_itself(self):
        with FaultProxy(self.url) as proxy:
            self.assert_right(self.detect(proxy.url))
        for request in proxy.requests:
            self.assertRegex(request.headers["User-Agent"], r"^semcep/\d")

    def test_redirects(self):
        def check(code):
            with FaultProxy(self.url) as new, FaultProxy(self.url, faults.redirect(code, new.origin)) as old:
                run = self.detect(old.url)
            self.assert_right(run)
            self.assertTrue(new.requests)

        self.each(check, {str(code): (code,) for code in (301, 302, 303, 307, 308)})

    def test_a_redirect_in_a_circle(self):
        with FaultProxy(self.url) as proxy:
            proxy.fault = faults.redirect(307, proxy.origin)
            self.assert_clear_failure(self.detect(proxy.url), proxy.url, "(?i)redirect|307")


class Tls(FaultTest):
    def test_an_unknown_certificate_is_refused(self):
        with FaultProxy(self.url, tls=True) as proxy:
            self.assert_clear_failure(self.detect(proxy.url), proxy.url, "certificate")
        self.assertEqual(proxy.requests, [])

    def test_a_trusted_certificate_serves_only_its_own_host(self):
        with FaultProxy(self.url, tls=True) as proxy:
            trust = {"SSL_CERT_FILE": str(proxy.certificate)}
            self.assert_right(self.detect(proxy.url, env=trust))
            other_name = proxy.url.replace("127.0.0.1", "localhost")
            self.assert_clear_failure(self.detect(other_name, env=trust), other_name, "certificate")


PASSWORD, TOKEN = "pass-7f3a", "token-91c4"
ENCODED = base64.b64encode(f"reader:{PASSWORD}".encode()).decode()
LOGINS = {
    f"Basic {ENCODED}": {"SEMCEP_KB_USER": "reader", "SEMCEP_KB_PASSWORD": PASSWORD},
    f"Bearer {TOKEN}": {"SEMCEP_KB_TOKEN": TOKEN},
}


class Credentials(FaultTest):
    def assert_no_secret(self, *texts):
        for secret, text in itertools.product((PASSWORD, TOKEN, ENCODED), texts):
            self.assertNotIn(secret, text)

    def run_discreetly(self, url, login, origin):
        run = self.detect(url, "--stats stats.json", login | {"SEMCEP_KB_ORIGIN": origin})
        self.assert_no_secret(
            run.stdout, run.stderr, *(f.read_text() for f in self.folder.glob("stats.json"))
        )
        return run

    def test_right_ones_are_accepted(self):
        for header, env in LOGINS.items():
            with self.subTest(header), FaultProxy(self.url, faults.demand(header)) as proxy:
                self.assert_right(self.run_discreetly(proxy.url, env, proxy.origin))

    def test_missing_ones_are_asked_for(self):
        for header in LOGINS:
            with self.subTest(header), FaultProxy(self.url, faults.demand(header)) as proxy:
                self.assert_clear_failure(self.detect(proxy.url), proxy.url, "(?s)401.*SEMCEP_KB_")

    def test_refused_ones_are_not_printed_though_the_server_repeats_them(self):
        for header, env in LOGINS.items():
            with self.subTest(header), FaultProxy(self.url, faults.demand("Bearer another")) as proxy:
                self.assert_clear_failure(self.run_discreetly(proxy.url, env, proxy.origin), proxy.url, "401")
                self.assertEqual(proxy.requests[-1].headers["Authorization"], header)

    def test_a_password_in_the_url_is_not_printed(self):
        with FaultProxy(self.url, faults.demand("Bearer another")) as proxy:
            url = proxy.url.replace("//", f"//reader:{PASSWORD}@")
            self.assert_clear_failure(self.run_discreetly(url, {}, ""), proxy.url, "401")
            self.assertEqual(proxy.requests[-1].headers["Authorization"], f"Basic {ENCODED}")

    def test_they_go_only_to_their_origin(self):
        for header, env in LOGINS.items():
            with self.subTest(header), FaultProxy(self.url) as meant, FaultProxy(self.url) as other:
                self.assert_right(self.run_discreetly(other.url, env, meant.origin))
                self.assertFalse(
                    [request for request in other.requests if "Authorization" in request.headers]
                )

    def test_they_do_not_follow_a_redirect_to_another_server(self):
        for header, env in LOGINS.items():
            with (
                self.subTest(header),
                FaultProxy(self.url) as new,
                FaultProxy(self.url, faults.redirect(307, new.origin)) as old,
            ):
                self.run_discreetly(old.url, env, old.origin)
                self.assertEqual(old.requests[0].headers["Authorization"], header)
                self.assertFalse([request for request in new.requests if "Authorization" in request.headers])
