"""The profile and the hand viewer, in Chromium."""

import contextlib

import pytest
from playwright.sync_api import sync_playwright

from omaha_env import Rules
from omaha_experiments import profile, tournament
from tests.experiments.leaky_bots import Leaky
from tests.experiments.support import BROWSER_FLAGS, find_browser

NAME = "</script><img src=x onerror=\"document.title='ran'\"> " + "W" * 60
PHONE, LAPTOP = 360, 1280


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=find_browser(), args=BROWSER_FLAGS)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    profile((NAME, Leaky("folds_cannot_lose")), Rules(), 1500, beside=(NAME + "2", "rules"), out=folder / "two")
    profile((NAME, "random"), Rules("no-limit", seats=10), 200, out=folder / "ten")
    tournament({NAME: "rules", "call": "call"}, Rules(), 40, log=folder / "log.phhs", out=folder / "match")
    return {
        "two": folder / "two/profile.html",
        "ten": folder / "ten/profile.html",
        "match": folder / "match/report.html",
    }


@contextlib.contextmanager
def opened(browser, path, width):
    page, trouble = browser.new_page(viewport={"width": width, "height": 800}, offline=True), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("request", lambda request: request.url.startswith((path.as_uri(), "data:")) or trouble.append(request.url))
    page.goto(path.as_uri())
    yield page
    assert trouble == [] and page.title() != "ran" and not page.locator("[onerror]").count()
    page.close()


@pytest.mark.parametrize("width", [PHONE, LAPTOP])
@pytest.mark.parametrize("name", ["two", "ten", "match"])
def test_it_fits_and_names_stay_text(browser, pages, name, width):
    with opened(browser, pages[name], width) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert NAME in page.locator(".seat bdi").all_text_contents()
        boxes = [seat.bounding_box() for seat in page.locator(".seat, .middle .card").all()]
        assert all(0 <= box["x"] <= width - box["width"] for box in boxes)
        for place, one in enumerate(boxes):
            for other in boxes[:place]:
                assert abs(one["x"] - other["x"]) >= one["width"] - 1 or abs(one["y"] - other["y"]) >= one["height"] - 1


def test_the_keyboard_alone_steps_sorts_and_filters(browser, pages):
    with opened(browser, pages["two"], LAPTOP) as page:

        def tab_to(selector):
            for _ in range(60):
                page.keyboard.press("Tab")
                if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                    return
            pytest.fail(f"The Tab key never reaches {selector}.")

        def says():
            return page.locator(".says").inner_text()

        tab_to("#folds_cannot_lose a")
        page.keyboard.press("Enter")
        assert "River" in says() and "folds. Folds a hand that cannot lose" in says()
        assert page.locator(".options .taken").inner_text().split() == ["fold", "100.0%"]
        assert page.locator(".middle .card").count() == 5
        page.keyboard.press("ArrowRight")
        assert says().startswith("No showdown")
        page.keyboard.press("Home")
        assert "Step 1 of" in says() and page.locator(".middle").inner_text() == "Pot 15"

        tab_to("[name=sort]")
        page.keyboard.press("ArrowDown")
        pots = [
            int(text.split()[2].replace(",", "")) for text in page.locator("[name=hand] option").all_text_contents()
        ]
        assert pots == sorted(pots, reverse=True) and len(pots) > 150
        tab_to("[name=show]")
        page.keyboard.press("ArrowDown")
        tab_to("[name=find]")
        page.keyboard.type("as 2")
        tab_to("[name=hand]")
        first = says()
        page.keyboard.press("ArrowDown")
        assert says() != first and 1 < page.locator("[name=hand] option").count() < 40
        page.keyboard.press("End")
        assert says().startswith("Showdown") and any(
            "A♠" in own and "2" in own for own in page.locator(".seat .cards").all_text_contents()
        )
        page.locator("[name=find]").fill("nobody")
        assert says() == "No hand fits."


def test_no_other_script_may_run(browser, pages):
    page = browser.new_page(offline=True)
    page.goto(pages["match"].as_uri())
    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'document.title = 1'}))")
    assert page.title() == "match" and page.locator("[name=hand] option").count() == 40
