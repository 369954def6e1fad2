"""The page, used in a browser as a person would."""

import json
import tempfile
import unittest
from pathlib import Path

from browser import Browser
from query_samples import HEAD, KNOWLEDGE, SUMS, TICKS
from serving import EACH, START, TOKEN, ServerTest, numbers, wait_until


class Page(ServerTest):
    @classmethod
    def setUpClass(cls):
        folder = cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        cls.browser = Browser(Path(folder))
        cls.addClassCleanup(cls.browser.close)

    def open(self, server, scheme="light"):
        self.server = server
        self.browser.open(server.url, scheme)
        return self.browser

    def tearDown(self):
        self.assertEqual(self.browser.problems, [])
        self.assertEqual([url for url in self.browser.requests if not url.startswith(self.server.url)], [])
        self.browser.leave()

    def test_the_demo(self):
        page = self.open(self.serve("--demo"))
        page.wait_for("#painted .keyword", "MATCH")
        page.wait_for("#diagnostics", "No problems")
        page.wait_for("#chart .curve")
        page.click("#matches li")
        page.wait_for("#why h2", "Why Contagion matched")
        self.assertEqual(page.texts("#why .alias"), ["a", "b", "c"])
        [supplier] = page.texts('#matches [aria-selected="true"] .pairs > :first-child code')
        page.wait_for("#why .facts li", f'dbp:symbol "{supplier}"')
        page.wait_for("#held", "new")

        page.click("#tab-plan")
        self.assertEqual(page.wait_for("#plan .step .title"), ["Heavy AS a", "Heavy AS b", "Heavy AS c"])
        page.wait_for("#plan .funnel li", "keys pass")

    def test_from_nothing_to_a_match_by_keyboard(self):
        server = self.serve()
        page = self.open(server)
        page.wait_for("#state", "not deployed")
        page.wait_for("#diagnostics", "No problems")
        page.fill("#name", "each")
        page.fill("#text", EACH.replace("e.n AS", '"😀" AS face, e.tiem AS'))
        page.wait_for("#diagnostics button", "did you mean 'time'?")
        self.assertEqual(page.texts("#painted .error"), ["tiem"])
        page.press("Enter", control=True)
        wait_until(lambda: page.value("getSelection().toString()") == "tiem", "the error to be selected")
        page.call("Input.insertText", text="n")
        page.press("Enter", control=True)
        page.wait_for("#state", "running · revision 1")

        page.value("document.querySelector('#tab-matches').focus()")
        page.press("ArrowRight")
        page.press("ArrowRight")
        page.fill("#events", '{"time":"never"}')
        page.click("#send")
        page.wait_for("#posted", "line 1")
        page.fill("#events", numbers([1, 2, 0]))
        page.click("#send")
        page.wait_for("#posted", "3 events accepted")
        page.click("#tab-log")
        page.wait_for("#log li", "late")

        page.press("ArrowRight")
        wait_until(lambda: len(page.texts("#matches li")) == 2, "the matches")
        page.press("Tab")
        for n in "21":
            page.press("ArrowDown")
            page.wait_for("#why .pairs code", n)
        page.press("Escape")
        page.wait_for("#why", "Choose a match")

        page.click("#remove")
        page.click("#confirm-yes")
        page.wait_for("#state", "not deployed")
        self.assertEqual(server.get("programs"), {"programs": []})

    def test_a_query(self):
        self.write("kb.ttl", KNOWLEDGE)
        server = self.serve("--kb kb.ttl")
        server.deploy("p", HEAD + SUMS)
        server.post(TICKS, "ticks")
        server.wait_for("p", matches=2)
        page = self.open(server)
        keywords = page.wait_for("#painted .keyword", "REGISTER")
        self.assertLessEqual({"RSTREAM", "NAMED", "WINDOW", "ON", "RANGE", "STEP"}, set(keywords))
        page.click("#matches li")
        page.wait_for("#why h2", "Why Sums gave this row")
        page.wait_for("#why .windows li", "held 2 events")
        page.click("#tab-plan")
        page.wait_for("#plan .reasoner h2", "pull · every 1m · RSTREAM")
        page.wait_for("#plan .reasoner li", "look up")

    def test_drafts_are_kept_and_other_changes_followed(self):
        server = self.serve()
        for name in "a", "b":
            server.deploy(name, EACH)
        page = self.open(server)
        page.wait_for("#state", "running")
        page.fill("#text", EACH + "# a draft")
        page.click('#programs [href="#b"]')
        page.wait_for("#programs [aria-current]", "b")
        server.deploy("b", EACH + "# from elsewhere", 200)
        page.wait_for("#painted", "from elsewhere")
        page.click('#programs [href="#a"]')
        page.wait_for("#state", "edited")
        page.wait_for("#painted", "a draft")
        page.click("#revert")
        page.wait_for("#state", "revision 1")
        self.assertEqual(page.value("document.querySelector('#text').value"), EACH)
        server.stop()
        page.wait_for("#offline", "does not answer")
        page.problems = [each for each in page.problems if "Failed to fetch" not in json.dumps(each)]
        page.leave()

    def test_what_users_wrote_stays_text(self):
        markup = "<img src=x id=injected>"
        server = self.serve()
        server.deploy(
            "p", f"# {markup}\nSTREAM s (time TIMESTAMP, v STRING) EVENT `{markup}` {{ MATCH s AS e }}"
        )
        server.post("\n".join(json.dumps({"time": START + at, "v": markup}) for at in (1, 0)), "s")
        page = self.open(server)
        page.wait_for("#painted", markup)
        page.wait_for("#matches li code", markup)
        page.click("#matches li")
        page.wait_for("#why .pairs", markup)
        for panel in "plan", "log":
            page.click(f"#tab-{panel}")
            page.wait_for(f"#{panel}", markup)
        self.assertIsNone(page.value("document.querySelector('#injected')"))
        policy = server.ask("GET", "/").headers["Content-Security-Policy"]
        self.assertIn("default-src 'none'", policy)
        self.assertNotIn("unsafe", policy)

    def test_it_asks_for_the_token(self):
        server = self.serve(token=TOKEN)
        server.deploy("each", EACH)
        page = self.open(server)
        for token, note in ("wrong", "kept in this tab"), (TOKEN, "not the token"):
            page.wait_for("#login-note", note)
            page.fill("#token", token)
            page.press("Enter")
        page.wait_for("#state", "running")
        server.post(numbers([7]))
        page.wait_for("#matches li code", "7")

    def test_dark_and_light(self):
        page = self.open(self.serve(), "dark")

        def brightness():
            return int(page.value("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])

        page.wait_for("#theme", "Light")
        self.assertLess(brightness(), 50)
        page.click("#theme")
        self.assertGreater(brightness(), 200)


if __name__ == "__main__":
    unittest.main()
