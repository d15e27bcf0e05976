"""Drives headless Chromium over its debugging pipe."""

import contextlib
import json
import subprocess
import time


class Browser:
    def __init__(self, program, folder):
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, "--headless", "--no-sandbox",
             "--disable-gpu", "--disable-background-networking", "--disable-component-update", "--no-first-run",
             "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe", f"--user-data-dir={folder}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread, self.events, self.sent, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = {"sessionId": self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]}
        for domain in "Page", "Runtime", "Network":
            self.call(f"{domain}.enable")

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
        assert "error" not in answer, answer
        return answer["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def load(self, action):
        before = len(self.seen("Page.loadEventFired"))
        action()
        while len(self.seen("Page.loadEventFired")) == before:
            self.receive()

    def open(self, path):
        self.load(lambda: self.call("Page.navigate", url=path.as_uri()))

    def back(self):
        """A page that the browser has kept is shown again without loading."""
        before = self.evaluate("location.pathname")
        self.evaluate("history.back()")
        self.wait(f"location.pathname !== {json.dumps(before)} && document.readyState === 'complete'")

    def wait(self, condition):
        for _ in range(500):
            with contextlib.suppress(AssertionError):
                if self.evaluate(condition):
                    return
            time.sleep(0.02)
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
