"""Drives headless Chromium over its debugging pipe."""

import contextlib
import json
import os
import subprocess
import time


class Refused(Exception):
    """The browser's answer to a call, as when the page went away before it could answer."""


class Browser:
    def __init__(self, program, folder):
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, "--headless",
             *(["--no-sandbox"] if os.geteuid() == 0 else []),
             "--disable-gpu", "--disable-background-networking", "--disable-component-update", "--no-first-run",
             "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe", f"--user-data-dir={folder}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread, self.events, self.sent, self.session = b"", [], 0, {}

    @contextlib.contextmanager
    def tab(self):
        """A tab has its own history and events, so nothing that is still under way in one reaches the next."""
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {"sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        try:
            for domain in "Page", "Runtime", "Network":
                self.call(f"{domain}.enable")
            yield
        finally:
            self.session, self.events = {}, []
            self.call("Target.closeTarget", targetId=target)

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read(1 << 20)
            assert more, "the browser has ended"
            self.unread += more
        message, _, self.unread = self.unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.sent += 1
        self.process.stdin.write(json.dumps({"id": self.sent, "method": method, "params": params,
                                             **self.session}).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.sent:
            pass
        if "error" in answer:
            raise Refused(answer)
        return answer["result"]

    def seen(self, method):
        return [event["params"] for event in self.events
                if event.get("method") == method and event.get("sessionId") == self.session["sessionId"]]

    def load(self, action):
        """Waits until another document is complete. One that the browser has kept is shown again with no load event."""
        before = self.evaluate("window.documentName ??= Math.random()")
        with contextlib.suppress(Refused):
            action()
        self.wait(f"window.documentName !== {before} && document.readyState === 'complete'")

    def open(self, path):
        self.load(lambda: self.call("Page.navigate", url=path.as_uri()))

    def back(self):
        self.load(lambda: self.evaluate("history.back()"))

    def wait(self, condition):
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            with contextlib.suppress(Refused):
                if self.evaluate(condition):
                    return
            time.sleep(0.01)
        raise AssertionError(condition)

    def evaluate(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def texts(self, selector):
        """Of the elements that can be seen."""
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})]"
                             ".filter(item => item.checkVisibility()).map(item => item.textContent.trim())")

    def click(self, selector, text=""):
        self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})]"
                      f".find(item => item.textContent.includes({json.dumps(text)})).click()")

    def type(self, keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=key)

    def close(self):
        self.process.stdin.close()
        self.process.wait()
