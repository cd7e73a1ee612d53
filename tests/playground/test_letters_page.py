import csv
import io

import pytest
from playground.driving import Delay, download, press, saved, says
from playwright.sync_api import expect

SQUARE_A = "11111001111110011001"


def cell(page, row, column):
    return page.get_by_label(f"Row {row}, column {column}")


def number(page, selector):
    return float(page.inner_text(selector).replace("−", "-"))


def test_painting_changes_the_score_by_the_pixels_weight(visit):
    page = visit("view=letters")
    says(page, "#verdict", "It’s an A")
    before, weight = number(page, "#score"), page.inner_text("#weight-map :first-child")
    cell(page, 1, 1).click()
    says(page, "#contributions :first-child", weight)
    change = number(page, "#weight-map :first-child")
    assert number(page, "#score") == pytest.approx(before + change, abs=0.02)


def test_a_letter_is_drawn_by_strokes_and_keys(visit):
    page = visit("view=letters")
    page.get_by_role("radio", name="L", exact=True).check()
    press(page, "Clear")
    says(page, "#verdict", "Blank")
    cell(page, 1, 1).hover()
    page.mouse.down()
    cell(page, 5, 1).hover()
    page.mouse.up()
    cell(page, 5, 1).focus()
    for key in ["ArrowRight", "Space"] * 3:
        page.keyboard.press(key)
    says(page, "#verdict", "It’s an L")
    page.get_by_role("radio", name="O", exact=True).check()
    says(page, "#verdict", "Not an O")
    assert saved(page, "pixels") == "1000" * 4 + "1111"


def test_a_finger_paints(visit):
    page = visit("view=letters", (390, 844), has_touch=True, is_mobile=True)
    cell(page, 1, 1).tap()
    cell(page, 1, 4).tap()
    expect(page.locator("#drawing [aria-pressed=true]")).to_have_count(14)


def test_noise_flips_pixels_and_reset_restores_them(visit):
    page = visit("view=letters")
    clean = page.inner_html("#drawing")
    with page.expect_response("**/letters/read"):
        press(page, "Add noise")
    assert page.inner_html("#drawing") != clean
    press(page, "Reset")
    assert page.inner_html("#drawing") == clean


def test_a_taught_model_gives_the_command_the_same_answer(visit, cli, tmp_path):
    page = visit(f"view=letters&pixels={SQUARE_A}")
    for lesson, verdict in ("This is an A", "It’s an A"), ("This is not an A", "Not an A"):
        press(page, lesson)
        says(page, "#verdict", verdict)
    page.reload()
    says(page, "#training", "1 drawing of yours")
    rows = [SQUARE_A[at : at + 4] for at in range(0, 20, 4)]
    (tmp_path / "mine.txt").write_text("\n".join(rows).replace("1", "#").replace("0", "."))
    model = download(page, "Download the model", tmp_path)
    [answer] = csv.DictReader(io.StringIO(cli("predict", model, "mine.txt").stdout))
    assert answer["prediction"] == "not A"
    assert float(answer["score"]) == pytest.approx(number(page, "#score"), abs=0.006)
    suggested = cli(*page.inner_text("#command").split()[1:]).stdout
    assert [row["prediction"] for row in csv.DictReader(io.StringIO(suggested))].count("A") == 1
    press(page, "Remove example: not A")
    expect(page.locator("#training")).not_to_contain_text("yours")


def test_training_shows_and_a_late_verdict_is_dropped(visit):
    page = visit()
    delay = Delay(page, "letters/read")
    page.get_by_role("radio", name="Letters").check()
    delay.wait()
    says(page, "#verdict", "Training…")
    page.get_by_role("radio", name="B", exact=True).check()
    says(page, "#verdict", "It’s a B")
    delay.release()
    assert page.inner_text("#verdict") == "It’s a B"
