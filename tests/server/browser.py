"""Drives headless Chromium over its DevTools pipe. It can reach 127.0.0.1 and nothing else."""

import base64
import json
import os
import select
import signal
import subprocess
import time

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-pings",
    "--no-sandbox",  # which root and containers cannot have; the one page is our own
]
PATIENCE = 120
KEYS = {
    "Tab": 9,
    "Enter": 13,
    "Escape": 27,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
}


class Browser:
    def __init__(self, folder):
        # Chromium reads commands from file 3, and answers on file 4.
        script = 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2'
        with (folder / "chromium.log").open("w") as log:
            self.process = subprocess.Popen(
                ["sh", "-c", script, "sh", *FLAGS, f"--user-data-dir={folder / 'profile'}", "about:blank"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
                env=os.environ | {"HOME": str(folder)},
                start_new_session=True,
            )
        self.unread = b""
        self.calls = 0
        self.session = None
        self.target = None
        self.problems = []  # exceptions, and what the policy blocked
        self.requests = []

    def close(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params}
        if self.session and not method.startswith("Target."):
            message["sessionId"] = self.session
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            self.note(reply.get("method"), reply.get("params"))
        assert "error" not in reply, reply
        return reply["result"]

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium does not answer"
            part = self.process.stdout.read(1 << 20)
            assert part, "Chromium has ended"
            self.unread += part
        text, self.unread = self.unread.split(b"\0", 1)
        return json.loads(text)

    def note(self, method, params):
        if method == "Runtime.exceptionThrown" or (
            method == "Log.entryAdded" and params["entry"]["source"] != "network"
        ):
            if params.get("entry", {}).get("level") != "verbose":
                self.problems.append(params)
        elif method == "Runtime.consoleAPICalled":
            self.problems.append(params["args"])
        elif method == "Network.requestWillBeSent":
            self.requests.append(params["request"]["url"])

    def open(self, url, scheme="light", width=1360, height=860):
        self.leave()
        self.target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=self.target, flatten=True)["sessionId"]
        self.problems, self.requests = [], []
        for domain in "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.call("Page.navigate", url=url)

    def leave(self):
        if self.target:
            self.call("Target.closeTarget", targetId=self.target)
        self.target = None

    def value(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def texts(self, selector):
        """Of the elements that can be seen."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(f"{found}.filter(e => e.checkVisibility()).map(e => e.textContent)")

    def wait_for(self, selector, text=""):
        deadline = time.monotonic() + PATIENCE
        while not any(text in each for each in self.texts(selector)):
            assert time.monotonic() < deadline, (selector, text, self.texts(selector), self.problems)
            time.sleep(0.05)
        return self.texts(selector)

    def click(self, selector):
        self.wait_for(selector)
        box = self.value(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")
        place = {"x": box["x"] + min(box["width"] / 2, 60), "y": box["y"] + min(box["height"] / 2, 20)}
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=0, y=0)

    def press(self, key, control=False):
        stroke = {"key": key, "windowsVirtualKeyCode": KEYS[key], "modifiers": 2 if control else 0}
        self.call("Input.dispatchKeyEvent", type="keyDown", text="\r" if key == "Enter" else "", **stroke)
        self.call("Input.dispatchKeyEvent", type="keyUp", **stroke)

    def fill(self, selector, text):
        field = f"document.querySelector({json.dumps(selector)})"
        self.value(f"{field}.focus(), {field}.select()")
        self.call("Input.insertText", text=text)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
