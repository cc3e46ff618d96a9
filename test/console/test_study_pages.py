"""A study from the console and the participant's page, in Chromium and in Firefox."""

import csv

import pytest
from browser import LAPTOP, MARKUP, PHONE, TABLET, open_browser, type_in
from playwright.sync_api import expect
from stack import until

pytestmark = [pytest.mark.models, pytest.mark.ros, pytest.mark.browser]


@pytest.fixture(scope="class", params=["chromium", "firefox"])
def browser(request):
    with open_browser(request.param) as opened:
        yield opened


def start(page, participant, condition, answers):
    page.click("#tab-study")
    page.fill("[name=participant]", participant)
    page.fill("[name=condition]", condition)
    page.select_option("[name=answers]", answers)
    page.click("#next button")
    expect(page.locator("#session")).to_contain_text(f"{participant} · {condition}")
    expect(page.locator("#next button")).to_have_text("Start")


def is_uncovered(element):
    return element.evaluate(
        """element => {
            const { x, y, width, height } = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


class TestAStudy:
    ARGUMENTS = ("--log", "{folder}/study", "--record", "audio", "--without", "people,asr")

    def test_two_conditions_end_in_one_table(self, tab, stack, llm, browser):
        page, theirs, llm.reply = tab(), tab("/participant"), "The model."
        who = browser.browser.browser_type.name
        for each in (page, theirs):
            expect(each.locator("#recording")).to_be_visible()
        start(page, who, "wizard", "wizard")
        type_in(theirs, "#text", "=1+1?")
        expect(theirs.locator("#chat")).to_contain_text("=1+1?")
        expect(page.locator("#transcript .heard")).to_have_text("=1+1?")
        type_in(page, "#reply", "(They must not see this.) Two.")
        expect(theirs.locator(".say.ok")).to_contain_text("Two.")
        shown = theirs.locator("body").inner_text().lower()
        assert not any(word in shown for word in ("must not", "operator", "wizard"))
        start(page, who, "model", "model")
        type_in(theirs, "#text", "Who answers?")
        expect(page.locator(".timing")).to_be_visible()

        def rows():
            text = page.evaluate("fetch('/api/study.csv').then(answer => answer.text())")
            columns = ("condition", "answered_by", "user_text", "robot_text")
            own = [row for row in csv.DictReader(text.splitlines()) if row["participant"] == who]
            return [tuple(row[name] for name in columns) for row in own]

        until(lambda: len(rows()) == 2)
        assert rows() == [
            ("wizard", "wizard", "'=1+1?", "Two."),
            ("model", "model", "Who answers?", "The model."),
        ]

    def test_a_wizard_answers_triggers_a_skill_and_stops_it_by_key(self, tab, stack, llm):
        page, asked = tab(viewport=TABLET["viewport"]), len(llm.requests)
        page.click("#tab-operator")
        page.click("#operated")
        expect(page.locator("#status")).to_have_text("The operator answers")
        stack.say("Who is there?")
        type_in(page, "#reply", "<express(surprise)> A wizard.")
        expect(page.locator(".say.ok")).to_contain_text("A wizard.")
        page.select_option("#skill", "point")
        page.select_option("#arguments select", "banana")
        page.get_by_role("button", name="Run").click()
        expect(page.locator(".action.running")).to_contain_text("point(banana)")
        page.keyboard.press("Escape")
        expect(page.locator(".ending")).to_have_text("Stopped")
        page.click("#operated")
        until(lambda: not stack.state()["operator"])
        assert len(llm.requests) == asked

    def test_text_stays_text_on_both_pages_until_a_new_conversation(self, tab, llm):
        page, screen = tab(), tab("/view")
        llm.reply = "<script(alert)> a &amp; b."
        type_in(page, "#text", MARKUP)
        for each in (page, screen):
            expect(each.locator("#transcript .heard")).to_have_text(MARKUP)
            expect(each.locator(".rejected .text")).to_have_text("<script(alert)>")
            assert each.locator("#transcript :is(img, b, script)").count() == 0
        assert screen.locator("button:visible, input, [data-prop]").count() == 0
        page.click("#reset")
        for each in (page, screen):
            expect(each.locator("#welcome")).to_be_visible()
        page.get_by_role("button", name="Who are you?").click()
        expect(screen.locator("#transcript .heard")).to_have_text("Who are you?")

    def test_a_reply_with_a_mistyped_object_is_marked_and_its_text_kept(self, tab):
        page, reply = tab(), "<point(bananna-9)> There it is."
        page.click("#tab-operator")
        type_in(page, "#reply", reply)
        expect(page.locator(".rejected", has_text="There it is.")).to_be_visible()
        expect(page.locator("#reply")).to_have_value(reply)

    def test_a_double_click_erases_nothing(self, tab, stack, llm):
        page, llm.reply = tab(), "Hello."
        stack.say("Hello there")
        page.click("#tab-system")
        page.dblclick("#erase")
        expect(page.locator("#erase")).to_have_text("Erase all")  # It has stopped asking.
        assert stack.request("GET", "memory")[1]["memory"]

    def test_the_transcript_follows_many_lines_at_once(self, tab, stack):
        page = tab(viewport=PHONE["viewport"])
        stack.request("POST", "reply", {"text": " ".join(f"(Thought {n}.)" for n in range(40))})
        expect(page.locator(".timing")).to_be_visible()
        gap = "box => box.scrollHeight - box.scrollTop - box.clientHeight"
        until(lambda: page.locator("#scroller").evaluate(gap) < 20)

    @pytest.mark.parametrize("screen", [PHONE, TABLET, LAPTOP], ids=["phone", "tablet", "laptop"])
    def test_nothing_covers_the_controls(self, tab, screen):
        page = tab(viewport=screen["viewport"])
        assert page.locator("#scroller").bounding_box()["height"] > 240
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert all(is_uncovered(page.locator(each)) for each in ("#stop", "#text", "#tab-system"))
