"""Books, the pocket, a third class and association units."""

import re

import pytest
from playground.driving import picture, press, saved_points, says, shade, spot
from playwright.sync_api import expect


def more(page):
    page.get_by_text("Curves, classes and books").click()


def test_the_first_screen_shows_none_of_them(visit):
    page = visit()
    for name in ("Book", "Association units", "Green", "Pocket and average"):
        expect(page.get_by_label(name)).to_be_hidden()
    expect(page.locator(".presets button:visible")).to_have_count(9)


def test_a_book_sets_the_rule_and_its_notation(visit):
    page = visit("data=file&points=3_3_1*4_3_1*1_1_0")  # Li Hang's example 2.1
    more(page)
    page.get_by_label("Book").select_option("li-hang")
    says(page, "#arithmetic", "w + rate·y·x")
    says(page, "#arithmetic", "(0, 0) + 1 × 1 × (3, 3) = (3, 3)")
    press(page, "Go to the end")
    page.reload()
    says(page, "#line", "x₂ = −x₁ + 3")
    expect(page.get_by_label("Book")).to_have_value("li-hang")
    page.locator("#rule").select_option("bipolar")
    expect(page.get_by_label("Book")).to_have_value("")


def test_the_delta_rule_shows_its_error_and_says_when_it_overshoots(visit):
    page = visit("rule=delta&rate=0.5&order=batch&step=end")
    says(page, "#mistakes-title", "Squared error")
    for rate in ("0.05", "0.005"):
        says(page, "#headline", "The error grows")
        press(page, "Lower the rate")
        says(page, "#trace-command", f"--learning-rate {rate} ")
    page.get_by_label("Learning rate").fill("0.001")
    page.keyboard.press("Enter")
    says(page, "#headline", "lowers the squared error")


def test_overlap_shows_the_pocket_and_the_average_beside_the_line(visit):
    page = visit()
    press(page, "Overlap")
    press(page, "Go to the end")
    says(page, "#play", "Replay")
    pocket, _ = map(int, re.findall(r"(\d+) wrong", page.inner_text("#kept")))
    assert pocket < int(page.inner_text("#tally").split()[0])
    with_lines = picture(page)
    more(page)
    page.get_by_label("Pocket and average").uncheck()
    more(page)
    expect(page.locator("#kept")).to_be_empty()
    assert picture(page) != with_lines


def test_a_run_too_long_for_the_pocket_says_so(visit):
    rows = "*".join(f"{at}_{at % 7}_{at % 2}" for at in range(400))
    says(visit(f"data=file&kept=true&points={rows}"), "#kept", "Too many updates")


def test_a_third_class_gets_a_neuron_and_a_region(visit):
    page = visit("data=own&step=end&points=-3_-2_0*3_-2_1")
    more(page)
    page.get_by_label("Green").check()
    page.mouse.click(*spot(page, 0, 4))
    assert saved_points(page)[2] == [0, 4, 2]
    says(page, "#arithmetic", "sum[2]")
    says(page, "#tally", "0 of 3 wrong")
    places = [(-3.5, -2.5), (3.5, -2.5), (0.3, 4.6)]
    assert [shade(page, *place) for place in places] == ["orange", "blue", "green"]


@pytest.mark.parametrize("name", ["Rings", "Moons", "Spiral"])
def test_units_bend_the_boundary_and_an_address_gives_one_picture(visit, name):
    page = visit()
    more(page)
    press(page, name)
    press(page, "Go to the end")
    says(page, "#headline", "Every point is on its own side")
    assert picture(page) == picture(visit(page.url.partition("#")[2]))
    page.get_by_label("Association units").fill("2")
    says(page, "#headline", "Not there after")
    page.get_by_label("Association units").fill("0")
    says(page, "#headline", "No line can separate")
    press(page, "Add units")
    says(page, "#neuron", "40 units")
