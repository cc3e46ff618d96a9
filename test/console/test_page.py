"""The console's page in Chromium, on the real nodes, with a scripted server for the model."""

import re

import numpy as np
import pytest
import soundfile
from browser import MARKUP, open_browser, type_in
from cartoon import draw
from fakes import LEMON_WAV, clip
from PIL import Image
from playwright.sync_api import expect
from puppet import body
from stack import until

pytestmark = [pytest.mark.models, pytest.mark.ros, pytest.mark.browser]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone asks for the lemon, and its webcam shows a seated person."""
    folder = tmp_path_factory.mktemp("devices")
    soundfile.write(folder / "voice.wav", np.pad(clip(LEMON_WAV.name).samples, 32000), 16000)
    Image.fromarray(draw(body())).save(folder / "visitor.mjpeg", "JPEG")
    with open_browser(
        "chromium",
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={folder / 'voice.wav'}%noloop",
        f"--use-file-for-fake-video-capture={folder / 'visitor.mjpeg'}",
    ) as opened:
        yield opened


def place(stack, key, name):
    return next(((t["x"], t["y"]) for t in stack.state()[key] if t["name"] == name), None)


def at_rest(stack):
    until(lambda: stack.state()["activity"] == "idle")


class TestTheConsole:
    ARGUMENTS = ("--address", "127.0.0.2")

    def test_a_spoken_turn_shows_its_steps_its_latency_and_its_prompt(self, tab, llm):
        page, llm.reply = tab(), "Sure. (Easy.) <fly()> <point(lemon)> There."
        page.click("#microphone")
        expect(page.locator("li.heard")).to_have_text(re.compile("lemon", re.IGNORECASE))
        expect(page.locator(".action.running")).to_contain_text("point(lemon)")
        page.click(".timing summary")
        kinds = page.locator(".step .kind").all_text_contents()
        assert kinds[:5] == ["say", "thought", "rejected", "action", "say"]
        expect(page.locator(".rejected").first).to_contain_text("There is no skill fly")
        expect(page.locator(".timing")).to_contain_text(re.compile("First token.*First sound"))
        page.click("text=Show what the model was sent")
        sent = llm.requests[-1]["messages"][-1]["content"]
        expect(page.locator("#requests")).to_contain_text(sent)

    def test_the_robot_notices_a_dragged_an_added_and_a_removed_object(self, tab, stack):
        page, before = tab(), place(stack, "truth", "pear")
        at_rest(stack)
        page.hover('[data-prop="pear"]')
        box = page.locator('[data-prop="pear"]').bounding_box()
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 + 60, steps=5)
        page.mouse.up()
        until(lambda: place(stack, "truth", "pear")[0] > before[0] + 0.08)
        moved = pytest.approx(place(stack, "truth", "pear"), abs=0.04)
        until(lambda: place(stack, "objects", "pear") == moved)
        page.get_by_role("button", name="Add object").click()
        page.locator(".stage-menu").get_by_text("orange").click()
        expect(page.locator("#insets .box", has_text="orange")).to_be_visible()
        page.press('[data-prop="orange"]', "Delete")
        until(lambda: not place(stack, "objects", "orange"))

    def test_an_object_is_taught_and_the_vocabulary_edited(self, tab, stack):
        page = tab()
        page.click("#tab-sight")
        page.get_by_role("button", name="Teach a name for the pear").click()
        type_in(page, "#lesson", "Zoë's & co")
        expect(page.locator("#sight .box", has_text="Zoë's & co")).to_be_visible()
        page.get_by_role("button", name="Forget Zoë's & co").click()
        expect(page.locator("#sight .box", has_text="pear")).to_be_visible()
        type_in(page, "#word", MARKUP)
        expect(page.locator("#notice")).to_contain_text("angle brackets")
        type_in(page, "#word", "yo-yo, kazoo")
        page.get_by_role("button", name="Remove yo-yo").click()
        expect(page.locator("#vocabulary li").first).to_have_text("kazoo")
        assert stack.request("GET", "vocabulary")[1]["vocabulary"][:2] == ["kazoo", "apple"]

    def test_one_of_two_tabs_plays_the_voice_unless_it_is_muted(self, tab, stack, llm):
        def speakers():
            before = [each.evaluate("played") for each in tabs]
            stack.say("Hello")
            return [each.evaluate("played") > n for each, n in zip(tabs, before, strict=True)]

        tabs, llm.reply = [tab(), tab()], "Hello."
        for each in tabs:
            each.evaluate(
                """() => {
                    const { start } = AudioBufferSourceNode.prototype;
                    window.played = 0;
                    AudioBufferSourceNode.prototype.start = function (at) {
                        played += 1;
                        start.call(this, at);
                    };
                }"""
            )
            each.click("#text")
            expect(each.locator("#sound")).to_be_hidden()
        expect(tabs[0].locator("#sound")).to_contain_text("Another tab")
        assert speakers() == [False, True]
        tabs[0].click("#mute-voice")
        expect(tabs[1].locator("#mute-voice")).to_have_attribute("aria-pressed", "true")
        assert speakers() == [False, False]
        tabs[0].click("#mute-voice")
        until(lambda: not stack.state()["muted"]["voice"])
        assert speakers() == [True, False]

    def test_the_printed_link_opens_it_over_https(self, tab, stack, browser):
        link = re.search(r"Console: +(\S+)", stack.output)[1]
        page = tab(ignore_https_errors=True)
        assert page.goto(link.partition("?")[0]).status == 401
        page.goto(link)
        expect(page.locator("#status")).to_have_text("Ready")
        assert "token" not in page.url and page.evaluate("Boolean(navigator.mediaDevices)")

    def test_it_reconnects_and_tells_of_a_restarted_node(self, tab, stack, llm):
        page, sockets, llm.reply = tab(), [], "Hello."
        page.route_web_socket(
            re.compile("/live"), lambda s: sockets.append(s) or s.connect_to_server()
        )
        page.reload()
        stack.say("Before")
        expect(page.locator("#transcript .heard")).to_have_text(["Before"])
        sockets[0].close()
        stack.say("After")
        expect(page.locator("#transcript .heard")).to_have_text(["Before", "After"])
        stack.kill("face")
        page.click("#tab-system")
        face = page.locator("#nodes li", has_text="Face")
        expect(face).to_contain_text(re.compile("Ready.*was started again.*face.log"))
        stack.kill("console")
        stack.wait_for_restart("console")
        stack.say("Later")
        expect(page.locator("#transcript .heard")).to_have_text(["Before", "After", "Later"])


class TestAnOpenDay:
    ARGUMENTS = ("--profile", "demo")

    def test_a_visitor_is_greeted_heard_and_forgotten(self, tab, stack, llm):
        page, llm.reply = tab(), "Hello there!"
        expect(page.locator("#status")).to_have_text("Waiting for a visitor")
        page.click("#camera")
        expect(page.locator(".say.ok")).to_contain_text("Hello there!")
        skeleton = page.locator('#insets [data-camera="user"] .bones')
        expect(skeleton).to_have_attribute("d", re.compile("L"))
        llm.reply = "Gladly."
        page.click("#microphone")
        expect(page.locator("li.heard")).to_have_text(re.compile("lemon", re.IGNORECASE))
        stack.request("PUT", "scene", {"objects": [{"name": "stress ball", "x": 0.6, "y": 0}]})
        until(lambda: not stack.state()["objects"])
        llm.reply = "<learn(Bob)> Got it."
        stack.say("This is called Bob.")
        until(lambda: stack.state()["taught"] == ["Bob"])
        page.click("#camera")
        expect(page.locator("#welcome")).to_be_visible()
        until(lambda: stack.state()["taught"] == stack.state()["objects"] == [])
        llm.reply = "Hello."
        stack.say("Who was here?")
        assert "Bob" not in str(llm.requests[-1])
