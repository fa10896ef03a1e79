"""Touch, a narrow screen, the dark theme, and another browser engine."""

import json
import shutil
import subprocess

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

import collage
from tests.browser import cell
from tests.servers import eventually, free_port, listens
from tests.web.conftest import regions, swatches

FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")


def test_a_finger_drags_a_photo_untapped_and_two_zoom(phone):
    phone.upload(swatches(), cells=3)
    first = regions(phone.picture())
    phone.change(lambda: phone.touch((phone.middle(cell(0)), phone.middle(cell(2)))))
    assert (regions(phone.picture()) != first[::-1]).mean() < 0.01  # the picture is small
    x, y = phone.middle(cell(1))
    phone.change(lambda: phone.touch(((x - 15, y), (x - 30, y)), ((x + 15, y), (x + 30, y))))
    assert collage.Editor(phone.project()).direction(1).zoom == pytest.approx(2, abs=0.1)
    assert phone.page.evaluate("[visualViewport.scale, getComputedStyle(document.body).overscrollBehaviorX]") == [
        1,
        "none",
    ]


def test_scrolling_over_a_divider_leaves_it_and_a_tapped_one_moves(phone):
    phone.upload(swatches(), cells=3)
    first = phone.picture_url()
    x, y = phone.middle(".divider.level")
    phone.touch(((x, y), (x, y - 60)))
    phone.settle()
    main = phone.page.get_by_test_id("stMain")
    assert phone.picture_url() == first and main.evaluate("main => main.scrollTop") > 0
    phone.page.wait_for_timeout(600)  # for the scrolling to stop
    x, y = phone.middle(".divider.level")
    phone.page.touchscreen.tap(x, y)
    phone.change(lambda: phone.touch(((x, y), (x, y - 30))))


def test_settings_are_used_with_the_picture_in_view_and_in_the_dark(phone):
    phone.upload(swatches(), cells=3)
    phone.button("Style").tap()
    phone.button("A logo").scroll_into_view_if_needed()
    phone.change(lambda: phone.field("Corners").fill("90"))
    expect(phone.page.locator(".picture")).to_be_in_viewport(ratio=1)
    assert phone.field("Corners").bounding_box()["y"] > phone.middle(".picture")[1]
    assert phone.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    background = phone.button("Shuffle").evaluate("button => getComputedStyle(button).backgroundColor")
    assert int(background.removeprefix("rgb(").split(",")[0]) < 60


class Firefox:
    """Firefox's own remote control, WebDriver BiDi."""

    FIND = "[...document.querySelectorAll('div')].map(e => e.shadowRoot?.querySelector({!r})).find(Boolean)"

    def __init__(self, socket):
        self.socket, self.calls = socket, 0
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        self.calls += 1
        self.socket.send(json.dumps({"id": self.calls, "method": method, "params": params}))
        answer = next(found for found in map(json.loads, self.socket) if found.get("id") == self.calls)
        assert answer["type"] == "success", answer
        return answer["result"]

    def of(self, selector, expression="e"):
        """Wait until an expression of an element is true, and return it."""
        script = {"expression": f"(e => e && ({expression}))({self.FIND.format(selector)})", "awaitPromise": False}

        def found():
            result = self.call("script.evaluate", target={"context": self.context}, **script).get("result", {})
            return result if result.get("value") else None

        return eventually(found, 60)

    def middle(self, selector):
        box = json.loads(self.of(selector, "JSON.stringify(e.getBoundingClientRect())")["value"])
        return {
            "type": "pointerMove",
            "x": round(box["x"] + box["width"] / 2),
            "y": round(box["y"] + box["height"] / 2),
        }


@pytest.mark.skipif(not FIREFOX, reason="needs Firefox on the PATH")
def test_a_short_run_in_firefox(server, folder, tmp_path):
    port, profile = free_port(), tmp_path / "profile"
    profile.mkdir()
    # Whatever is not for this computer goes to a closed port on it.
    closed = {"network.proxy.type": 1, "network.proxy.socks": "127.0.0.1", "network.proxy.socks_port": free_port()}
    closed |= {"network.proxy.socks_remote_dns": True, "network.proxy.failover_direct": False}
    (profile / "user.js").write_text(
        "".join(f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in closed.items())
    )
    command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: listens(port), 60)
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None) as socket:
                use(Firefox(socket), server.url, folder)
        finally:
            process.terminate()


def use(firefox, url, folder):
    here = {"context": firefox.context}
    firefox.call("browsingContext.navigate", url=url, wait="complete", **here)
    chooser = {"sharedId": firefox.of("input[type=file]")["sharedId"]}
    firefox.call("input.setFiles", element=chooser, files=list(map(str, sorted(folder.iterdir()))), **here)
    first = firefox.of(".picture", "e.naturalWidth && e.src")["value"]
    start, end = firefox.middle(cell(0)), firefox.middle(cell(3))
    actions = [start, {"type": "pointerDown", "button": 0}, end | {"duration": 100}, {"type": "pointerUp", "button": 0}]
    firefox.call("input.performActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}], **here)
    second = firefox.of(".picture", f"e.complete && e.src != {first!r} && e.src")["value"]
    assert firefox.middle(cell(0)) == end
    firefox.call("browsingContext.reload", wait="complete", **here)
    assert firefox.of(".picture", "e.naturalWidth && e.src")["value"] == second
