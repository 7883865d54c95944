# SPDX-License-Identifier: LGPL-2.1-or-later
"""
browser.py report|profile PAGE: opens a page in headless Chromium, and uses it with the mouse.
The browser is driven through a pair of pipes, and can resolve no host's name.
"""
import fcntl
import json
import os
import subprocess
import sys
from pathlib import Path

MARKUP = "<img src=x onerror=alert(1)>;&amp"


class Browser:
    def __init__(self, page):
        their_input, ours_to_write = os.pipe()
        ours_to_read, their_output = os.pipe()
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 5) for end in (their_input, their_output)]
        os.close(their_output)
        self.process = subprocess.Popen(
            ["bash", "-c", f'exec "$@" 3<&{ends[0]} 4>&{ends[1]}', "-", "chromium-headless-shell",
             "--no-sandbox", "--disable-gpu", "--disable-background-networking",
             "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
             "--user-data-dir=browser", "--window-size=1200,900"],
            pass_fds=ends, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(ends[1])
        self.output, self.input = ours_to_write, ours_to_read
        self.unread, self.events, self.session, self.calls = b"", [], {}, 0
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        self.call("Network.enable")
        self.call("Page.enable")
        self.call("Page.navigate", url=page.as_uri())
        while self.value("document.readyState + location.protocol") != "completefile:":
            pass

    def call(self, method, **parameters):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": parameters, **self.session}
        os.write(self.output, json.dumps(request).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                more = os.read(self.input, 1 << 16)
                assert more, "the browser has ended"
                self.unread += more
            text, self.unread = self.unread.split(b"\0", 1)
            message = json.loads(text)
            if message.get("id") == self.calls:
                return message["result"]
            self.events.append(message)

    def value(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        return answer["result"]["value"]

    def box(self, selector, words):
        """Of the first such element with these words. Its width is 0 while it is hidden."""
        return self.value(f"""(() => {{
            const found = [...document.querySelectorAll({json.dumps(selector)})]
                .find(each => each.textContent.includes({json.dumps(words)}));
            found.scrollIntoView({{block: "center"}});
            return found.checkVisibility() ? found.getBoundingClientRect().toJSON() : {{width: 0}};
        }})()""")

    def click(self, selector, words):
        box = self.box(selector, words)
        for step in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=step, button="left", clickCount=1,
                      x=box["x"] + box["width"] / 2, y=box["y"] + box["height"] / 2)

    def requests(self):
        return [event["params"]["request"]["url"] for event in self.events
                if event.get("method") == "Network.requestWillBeSent"]


def use_holders(browser):
    def is_shown(words):
        return browser.box("#holders .words", words)["width"] > 0

    assert is_shown("blocks of up to 208 bytes") and not is_shown("blocks of up to 64 bytes")
    browser.click("#holders summary", "the global chain")
    assert is_shown("blocks of up to 64 bytes")
    browser.click("#holders summary", "the global cache")
    assert not is_shown("blocks of up to 208 bytes")
    assert browser.value("document.querySelectorAll('.cells i').length") > 100
    assert browser.box("#types .words", "208 bytes")["width"]
    assert browser.box("#lost .words", "1024 bytes")["width"]


def use_flame_graph(browser):
    def width(words):
        return browser.box("#flame label", words)["width"]

    whole, part = width("(all)"), width(MARKUP)
    assert 0 < part < whole * 0.9 and width("fill_cache")
    browser.click("#flame label", "call_marked_up")
    assert width(MARKUP) == whole and not width("fill_cache")
    browser.click("#flame label", "(all)")
    assert width(MARKUP) == part
    assert not browser.box("#stacks .words", "call_marked_up")["width"]
    browser.click("#stacks summary", MARKUP)
    assert browser.box("#stacks .words", "call_marked_up")["width"]


def main():
    page = Path(sys.argv[2]).resolve()
    browser = Browser(page)
    try:
        if sys.argv[1] == "report":
            use_holders(browser)
        use_flame_graph(browser)
        assert browser.value("document.querySelectorAll('img, script').length") == 0
        assert browser.value("document.documentElement.scrollWidth <= innerWidth")
        assert browser.requests() == [page.as_uri()], browser.requests()
    finally:
        browser.session = {}
        browser.call("Browser.close")
        browser.process.wait()


main()
