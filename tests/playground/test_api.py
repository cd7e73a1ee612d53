import csv
import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rosenblatt.playground.letters import alphabet_pixels

AND = [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1]]
XOR = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]
SQUARE_A = "11111001111110011001"
CLEAN = "length,width,kind\n1.5,2,cat\n3,4.25,dog\n5,6,cat\n7,8,dog\n"

tenths = st.integers(-30, 30)
points = st.lists(st.tuples(tenths, tenths, st.integers(0, 1)), min_size=1, max_size=8)


@given(points, st.sampled_from([">=", ">"]), st.integers(-3, 3))
def test_a_run_equals_the_rule_worked_in_whole_numbers(ask, rows, fires, threshold):
    placed = [[x / 10, y / 10, target] for x, y, target in rows]
    run = ask("points/run", points=placed, fires=fires, threshold=threshold / 10, epochs=5)
    hundredths, history, sums = np.zeros(3, int), [[0, 0, 0]], []
    for x, y, target in rows * len(run["mistakes"]):
        total = hundredths @ [x, y, 10]
        sums.append(total / 1000)
        if error := target - int(total >= 100 * threshold + (fires == ">")):
            hundredths += error * np.array([x, y, 10])
            history.append((hundredths / 100).tolist())
    assert (run["sums"], run["weights"]) == (sums, history)


@given(points, st.booleans())
def test_a_proof_holds(ask, rows, product):
    proof = ask("points/proof", points=rows, product=product)
    if "plane" in proof:
        assert not ask("points/judge", points=rows, product=product, init=proof["plane"])["wrong"]
    elif proof["separable"]:
        assert len({target for *_, target in rows}) == 1
    else:
        for target in (0, 1):
            own = np.array([rows[row][:2] for row in proof["rows"] if rows[row][2] == target])
            assert (own.min(axis=0) <= proof["meeting"]).all()
            assert (own.max(axis=0) >= proof["meeting"]).all()


def test_the_presets_are_what_their_names_say(client, ask):
    presets = client.get("/api/catalogue").json()["presets"]
    assert presets.pop("own")["points"] == []
    stops = {
        name: ask("points/run", points=each["points"])["stop"] for name, each in presets.items()
    }
    assert [name for name, stop in stops.items() if stop != "converged"] == ["xor", "overlap"]
    assert ask("points/proof", points=presets["overlap"]["points"])["separable"] is False


def test_weights_set_by_hand_are_judged_with_exact_ties(ask):
    weights = {"points": AND, "init": [0.1, 0.2, -0.3]}  # in floats, 0.1 + 0.2 > 0.3
    assert ask("points/judge", **weights) == {"wrong": [], "line": "x₂ = -0.5·x₁ + 1.5"}
    assert ask("points/judge", **weights, fires=">")["wrong"] == [3]


def test_centring_makes_distant_points_quick_to_learn(ask):
    far = [[4000 + 100 * at, 2 + at % 3, int(at > 5)] for at in range(12)]
    assert ask("points/run", points=far)["stop"] == "max_epochs"
    centred = ask("points/centre", points=far, names=["mass", "span"])
    assert centred["names"] == ["(mass - 4600) / 1000", "span - 3"]
    assert centred["points"][0] == [-0.6, -1, 0]
    assert ask("points/run", points=centred["points"])["stop"] == "converged"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"points": [[0, 0, 0]] * 2001}, "2,001 points, over the limit of 2,000"),
        ({"epochs": 25_001}, "over the limit of 100,000 steps"),
        ({"points": [[1e300, 0, 0]]}, "Point 1 must be a number"),
        ({"points": []}, "no points"),
        ({"rate": 0}, "above 0"),
        ({"init": [1, 2, 3, 4]}, "needs 3"),
    ],
)
def test_limits_are_stated(ask, fields, message):
    assert message in ask("points/run", status=400, **{"points": AND, **fields})["error"]


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
junk = st.recursive(scalars, lambda inner: st.lists(inner, max_size=4), max_leaves=8)
NAMES = "points rate threshold fires product init seed epochs names classes letter pixels examples"


@settings(max_examples=20)
@given(st.dictionaries(st.sampled_from(NAMES.split()), junk, min_size=1, max_size=2))
def test_any_request_gets_an_answer_or_a_message(client, fields):
    body = json.dumps({"points": XOR, "pixels": SQUARE_A, "epochs": 3, **fields})
    paths = ["run", "proof", "judge", "centre", "points.csv", "trace.csv"]
    for path in [*(f"points/{each}" for each in paths), "letters/read", "letters/noise"]:
        assert client.post(f"/api/{path}", content=body).status_code in (200, 400)


def test_the_trace_is_the_one_that_the_command_prints(ask, cli, tmp_path):
    (tmp_path / "points.csv").write_bytes(ask("points/points.csv", points=XOR))
    for product in (False, True):
        printed = cli("trace", "points.csv", "--csv", "--degree", 1 + product).stdout
        assert ask("points/trace.csv", points=XOR, product=product).decode() == printed


def test_downloads_keep_formulas_as_text(ask):
    fields = {
        "points": [[-1.5, 2, 0], [1, 1, 1]],
        "names": ["=1+1", "=1+1"],
        "classes": ["@a", "b"],
    }
    rows = list(csv.reader(io.StringIO(ask("points/points.csv", **fields).decode())))
    assert rows == [["'=1+1", "'=1+1_", "label"], ["-1.5", "2", "'@a"], ["1", "1", "b"]]
    assert ask("points/trace.csv", **fields).startswith(b"epoch,'=1+1,'=1+1_,")


@pytest.fixture
def drop(client):
    def post(text, encoding="utf-8", **chosen):
        query = {"name": "mine.csv", **chosen}
        return client.post("/api/table", params=query, content=text.encode(encoding)).json()

    return post


def test_a_spreadsheets_csv_reads_like_a_clean_one(drop):
    saved = CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    for table in drop(CLEAN), drop(saved, "utf-16"):
        assert table["points"] == [[1.5, 2, 0], [3, 4.25, 1], [5, 6, 0], [7, 8, 1]]
        assert (table["names"], table["classes"]) == (["length", "width"], ["cat", "dog"])


def test_columns_and_the_label_that_fires_can_be_chosen(drop):
    table = drop(CLEAN, x="width", positive="cat")
    assert (table["points"][0], table["classes"]) == ([2, 1.5, 1], ["dog", "cat"])
    assert drop(CLEAN + "9,9,eel\n8,8,eel\n", positive="dog")["classes"] == ["not dog", "dog"]


def test_a_label_in_the_first_column_is_found(drop):
    table = drop("cat,1.5,2\ndog,3,4.25\ncat,5,6\ndog,7,8\n")
    assert table["points"] == drop(CLEAN)["points"]
    assert table["names"] == ["column 2", "column 3"]
    assert "--" not in "".join(table["notes"])


def test_rows_that_are_left_out_are_counted(drop):
    table = drop(CLEAN + "9,,cat\n9,9,\n")
    assert len(table["points"]) == 4
    assert sum("Rows left out" in note and note.endswith(": 1.") for note in table["notes"]) == 2


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (CLEAN + "1,2,cat\n" * 2000, "limit of 2,000 rows"),
        (CLEAN + "1e300,2,cat\n", "mine.csv, line 6"),
        ("size,kind\n1,cat\n2,dog\n", "mine.csv needs two columns of numbers"),
    ],
    ids=["rows", "value", "columns"],
)
def test_a_table_that_cannot_be_plotted_says_why(drop, text, problem):
    table = drop(text)
    assert problem in table["problem"]
    assert "kind" in table["choices"]["target"]


@given(st.text("01", min_size=20, max_size=20).filter(lambda pixels: "1" in pixels))
def test_contributions_and_bias_add_up_to_the_score(ask, pixels):
    reading = ask("letters/read", letter="F", pixels=pixels)
    assert sum(reading["contributions"]) + reading["bias"] == pytest.approx(
        reading["score"], abs=1e-4
    )
    assert reading["fires"] == (reading["score"] > 0)
    assert reading["alphabet"] == [letter == "F" for letter in alphabet_pixels()]


def test_an_example_changes_the_verdict(ask):
    for it_is in (False, True):
        reading = ask("letters/read", letter="A", pixels=SQUARE_A, examples=[[SQUARE_A, it_is]])
        assert reading["fires"] is it_is
