"""The 3D stage in Chromium, over the simulator's own world."""

import io

import numpy as np
import pytest
from browser import open_browser
from PIL import Image
from stack import until
from stage_site import TABLE, Site, listed

pytestmark = [pytest.mark.browser, pytest.mark.ros]

SMALL = {"width": 720, "height": 480}


@pytest.fixture(scope="module")
def shared():
    with Site() as site, open_browser("chromium") as browser:
        yield site, browser


@pytest.fixture
def site(shared):
    site, _ = shared
    site.lay(*TABLE)
    site.edits.clear()
    return site


@pytest.fixture
def visit(shared, site):
    _, browser = shared

    def visit(query="", script="", shown="[data-frames]", **options):
        page = browser.page(viewport=SMALL, **options)
        page.add_init_script(script)
        page.goto(site.url + query)
        page.wait_for_selector(shown)
        until(lambda: page.evaluate("window.tableShown"))  # Later, it would undo a test's state.
        return page

    yield visit
    for context in browser.browser.contexts:
        context.close()
    errors, browser.errors[:] = [*browser.errors], []
    assert not errors


def update(page, **state):
    page.evaluate("state => stage.update(state)", state)


def frames(page):
    return int(page.get_attribute(".stage-root", "data-frames"))


def drawn(page, **state):
    """The picture after a change, as signed RGB."""
    # Counted in the same task as the change, since a frame may be drawn between two calls.
    before = page.evaluate(
        """state => {
            stage.update(state);
            return Number(document.querySelector(".stage-root").dataset.frames);
        }""",
        state,
    )
    until(lambda: frames(page) > before)
    return picture(page)


def picture(page):
    return np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), int)


def centre(page, name):
    box = page.locator(f'[data-prop="{name}"]').bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def test_the_face_and_the_arms_show_the_state_and_rest_costs_no_frames(visit):
    page = visit("?watch", reduced_motion="reduce")
    assert not page.locator("[data-prop], .stage-add").count()

    def glowing(rgb, channel):
        head = rgb[:160, 300:420]
        return (head[..., channel] - np.delete(head, channel, 2).max(axis=2) > 40).sum()

    happy, angry = (drawn(page, expression=name) for name in ("happiness", "anger"))
    assert glowing(happy, 1) > 100 > 10 * glowing(happy, 0)
    assert glowing(angry, 0) > 100 > 10 * glowing(angry, 1)
    # The robot's right arm is on the left of the page.
    moved = np.abs(drawn(page, joints={"r_joint1": 0.4}) - angry).max(axis=2) > 110
    assert moved[:, :330].sum() > 2000 > 10 * moved[:, 420:].sum()

    page.wait_for_load_state("networkidle")
    page.wait_for_selector('[data-quality="full"]')
    before = frames(page)
    update(page, joints={"r_joint1": 0.4001}, expression="anger", user=None, objects=[])
    page.wait_for_timeout(500)
    assert frames(page) == before


def test_a_mouse_drags_an_object_and_a_refused_one_goes_back(visit, site):
    page = visit()
    start = centre(page, "lemon")
    goal = np.add(start, (-90, 25))
    drag(page, start, goal)
    until(lambda: site.place("lemon")[1] < -0.25)
    until(lambda: np.abs(centre(page, "lemon") - goal).max() < 4)
    assert site.place("lemon")[0] > 0.6 and len(site.edits) == 1

    drag(page, goal, centre(page, "pear"))
    assert "the pear is in the way" in until(lambda: page.evaluate("notices"))[0]
    until(lambda: np.abs(centre(page, "lemon") - goal).max() < 4)


def test_a_finger_drags_adds_and_removes(visit, site):
    page = visit(has_touch=True)
    screen, (x, y) = page.context.new_cdp_session(page), centre(page, "pear")
    for kind, drop in (("touchStart", 0), ("touchMove", 20), ("touchMove", 45), ("touchEnd", None)):
        points = [] if drop is None else [{"x": x, "y": y + drop}]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_timeout(200)  # A flick would make Chromium swallow the next tap.
    until(lambda: site.place("pear")[0] > 0.7)
    page.get_by_role("button", name="Remove pear").tap()
    page.wait_for_selector('[data-prop="pear"]', state="detached")
    for name in ("red bowl", "power drill"):
        page.get_by_role("button", name="Add object").tap()
        page.get_by_role("menuitem", name=name).tap()
    page.wait_for_selector('[data-prop="power drill"]')
    assert len(site.world.truth()) == 4 and not page.evaluate("notices")


def test_the_keyboard_does_it_all(visit, site):
    page = visit()

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("Tab", "ArrowLeft", "+")
    page.wait_for_selector("text=Reset view")
    press("Home")
    page.wait_for_selector("text=Reset view", state="hidden")
    press("Tab", "Enter", "ArrowDown", "Enter")
    page.wait_for_selector('[data-prop="baseball"]:focus')
    x, y = site.place("baseball")
    press("Shift+ArrowDown", "ArrowLeft")
    until(lambda: site.place("baseball") == pytest.approx((x + 0.1, y - 0.02), abs=0.002))
    press("Shift+Tab", "Delete")
    page.wait_for_selector('[data-prop="lemon"]', state="detached")
    assert [each.name for each in site.world.truth()] == ["banana", "pear", "baseball"]
    assert page.evaluate("document.activeElement.textContent") == "Add object"
    update(page, can_edit=False)
    assert not page.locator("[data-prop]").count() and page.is_hidden("text=Add object")


def test_names_are_text_and_a_real_robots_objects_get_shapes(visit, site):
    page = visit(reduced_motion="reduce")
    seen = listed(site.world.boxes())
    seen[0]["name"] = "<b>mine</b>"
    bare = drawn(page, truth=None, objects=[])
    drawn(page, objects=seen)
    assert page.locator("[data-seen]").all_text_contents() == ["<b>mine</b>", "pear", "lemon"]
    seen[2]["attributes"] = ["colour: purple"]
    purple = drawn(page, objects=seen[2:])
    assert page.locator("[data-seen]").count() == 1

    def purples(rgb):
        return (np.minimum(rgb[..., 0], rgb[..., 2]) - rgb[..., 1] > 30).sum()

    assert purples(purple) > 200 > 10 * purples(bare)
    planned = drawn(page, body={"dry_run": True}, planned={"l_joint1": -0.4})
    assert page.is_visible("text=Dry run")
    assert (np.abs(planned - purple).max(axis=2) > 40)[:, 420:].sum() > 1500


def test_it_waits_for_its_model_and_outlives_its_context(visit, site):
    site.outages = 2
    page = visit()
    page.evaluate(
        """() => {
            const gl = document.querySelector("canvas").getContext("webgl2");
            (window.switch = gl.getExtension("WEBGL_lose_context")).loseContext();
        }"""
    )
    page.wait_for_selector("text=paused 3D drawing")
    page.evaluate("window.switch.restoreContext()")
    page.wait_for_selector("text=paused 3D drawing", state="hidden")
    assert not site.outages and (drawn(page, expression="happiness") > 170).all(axis=2).sum() > 5000


def test_a_graphics_card_gets_a_mouth_that_moves(visit):
    card = """const { getParameter } = WebGL2RenderingContext.prototype;
        WebGL2RenderingContext.prototype.getParameter = function (name) {
            return name === 0x9246 ? "A card" : getParameter.call(this, name);  // the renderer
        };"""
    page = visit(script=card)
    assert page.get_attribute(".stage-root", "data-quality") == "full"
    mouths = {drawn(page, activity="speaking")[100:135, 330:390].tobytes()}
    until(lambda: mouths.add(picture(page)[100:135, 330:390].tobytes()) or len(mouths) > 2)


def test_without_webgl_it_says_so(visit):
    page = visit(script="HTMLCanvasElement.prototype.getContext = () => null", shown="text=WebGL 2")
    update(page, expression="anger")
    assert not page.locator("canvas").count()
