"""What a teacher hands out, and takes back."""

import csv
import io
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest
from PIL import Image

from rosenblatt.tracing import BOOKS

POINTS = "x1,x2,y\n3,3,1\n4,3,1\n1,1,-1\n"


@pytest.fixture(autouse=True)
def points(tmp_path):
    (tmp_path / "p.csv").write_text(POINTS)
    (tmp_path / "three.csv").write_text("a,b,y\n1,0,cat\n0,1,dog\n-1,-1,eel\n")


def cells(text):
    return list(csv.reader(io.StringIO(text)))


def graded(cli, rows, *flags):
    Path("answers.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    return cli("trace", *flags, "--grade", "answers.csv", "--json").json


@pytest.mark.parametrize("book", BOOKS)
def test_a_book_prints_flags_that_give_the_same_run(cli, book):
    shown = cli("trace", "p.csv", "--book", book, "--epochs", 3).stdout
    flags = shown.partition("which is ")[2].partition(".\n")[0].replace('"', "").split()
    assert (
        cli("trace", "p.csv", *flags, "--epochs", 3).stdout.split("\n")[1:] == shown.split("\n")[2:]
    )


def test_the_manual_maps_every_book_to_its_flags(cli):
    page = (Path(__file__).parents[2] / "docs" / "textbooks.md").read_text("utf-8")
    for book in BOOKS:
        shown = cli("trace", "p.csv", "--book", book, "--epochs", 1).stdout
        flags = shown.partition("which is ")[2].partition(".\n")[0]
        assert any(f"`{book}`" in line and f"`{flags}`" in line for line in page.split("\n")), book


def test_labels_of_minus_one_name_the_rules_that_keep_them(cli):
    assert "use --rule bipolar, --rule sign" in cli("trace", "p.csv").stdout
    assert "--rule bipolar" not in cli("trace", "p.csv", "--rule", "sign").stdout


@pytest.mark.parametrize(
    "flags, headings",
    [
        ("p.csv --rule sign --bias-input 0", "epoch x1 x2 sum y y·sum w1 w2"),
        ("p.csv --rule delta", "epoch x1 x2 sum target error w1 w2 bias"),
        ("p.csv --book li-hang --dual", "epoch row x1 x2 sum y y·sum alpha1 alpha2 alpha3 bias"),
        ("three.csv --features a --book berkeley",
         "epoch a sum[cat] sum[dog] sum[eel] guess target w1[cat] w1[dog] w1[eel]"),
    ],
)  # fmt: skip
def test_each_convention_has_its_own_columns(cli, flags, headings):
    assert cells(cli("trace", *flags.split(), "--csv").stdout)[0] == headings.split()


def test_json_has_exact_fractions(cli):
    traced = cli("trace", "and", "--learning-rate", "1/3", "--json").json
    assert (traced["exact"]["weights"], traced["exact"]["bias"]) == (["2/3", "1/3"], "-1")
    assert traced["exact"]["steps"][0]["bias"] == "-1/3"


def test_the_delta_rules_error_falls_on_the_letters(cli):
    flags = "trace", "letters", "--positive", "F", "--rule", "delta"
    traced = cli(*flags, "--json", "--plot", "curve.png").json
    errors = traced["squared_errors"]
    assert len(set(errors)) == 10 and errors == sorted(errors, reverse=True)
    assert float(Fraction(traced["exact"]["bias"])) == traced["bias"]
    assert "█" in cli(*flags).stdout and Image.open("curve.png").format == "PNG"
    assert "smaller --learning-rate" in cli(*flags, "--learning-rate", 1).stdout


@pytest.mark.parametrize("form", [[], ["--markdown"], ["--latex"], ["--csv"]], ids=str)
@pytest.mark.parametrize("order", ["cyclic", "restart"])
def test_a_worksheet_gives_no_answer_away(cli, form, order):
    flags = "trace", "p.csv", "--order", order, "--learning-rate", 77, *form
    assert "154" in cli(*flags).stdout
    sheet = cli(*flags, "--blank").stdout.replace("rate 77", "")
    assert not any(clue in sheet for clue in ("77", "154", "onverged", " *\n", "**", "textbf"))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize(
    "flags", ["odd.csv --working", "p.csv --book li-hang --dual --blank", "three.csv --working"]
)
def test_latex_compiles_and_fits_the_page(cli, tmp_path, flags):
    odd = 'Größe\\input{x}_%,中$^~<b>,y\n0.5,1,é"--\n1,0,#&\n'
    (tmp_path / "odd.csv").write_text(odd, "utf-8")
    (tmp_path / "t.tex").write_text(cli("trace", *flags.split(), "--latex").stdout, "ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "t.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout


def test_a_table_too_wide_for_a_page_is_refused(cli):
    assert "do not fit across a page" in cli("trace", "letters", "--latex", status=2).stderr


@pytest.mark.parametrize(
    "flags", ["and", "p.csv --book li-hang --dual", "three.csv", "and --rule delta"]
)
def test_every_wrong_cell_is_found(cli, flags):
    flags = [*flags.split(), "--epochs", "1"]
    key = cells(cli("trace", *flags, "--csv").stdout)
    assert graded(cli, key, *flags)["correct"]
    for at, name in enumerate(key[0]):
        rows = [list(row) for row in key]
        rows[-1][at] = "99"
        wrong = graded(cli, rows, *flags)["first_wrong"]
        assert (wrong["place"], wrong["column"]) == (f"line {len(rows)}", name)
        assert (wrong["written"], wrong["expected"]) == ("99", key[-1][at])


@pytest.mark.parametrize(
    "theirs",
    ['--fires ">"', "--rule sign", "--learning-rate 1", "--order batch", "--bias-input 0",
     "--rule bipolar", "--rule sign --learning-rate 1"],
)  # fmt: skip
def test_another_convention_is_recognised(cli, theirs):
    rows = cells(cli("trace", "and", *theirs.replace('"', "").split(), "--csv").stdout)
    verdict = graded(cli, rows, "and")
    assert (verdict["correct"], verdict["explained_by"]) == (False, theirs)


def test_a_slip_is_no_convention_and_its_working_is_shown(cli):
    rows = cells(cli("trace", "and", "--csv").stdout)
    rows[4][-2] = "0.2"
    assert graded(cli, rows, "and")["explained_by"] is None
    shown = cli("trace", "and", "--grade", "answers.csv").stdout
    assert "line 5 (epoch 1, row 4): w2 is 0.2, and should be 0.1." in shown
    assert "(0, 0) + 0.1·1·(1, 1) = (0.1, 0.1)" in shown


def test_an_unfinished_table_is_not_right(cli):
    key = cells(cli("trace", "and", "--csv").stdout)
    short = graded(cli, key[:9], "and")
    assert (short["correct"], short["first_wrong"], short["steps_given"]) == (False, None, 8)
    blank = cells(cli("trace", "and", "--csv", "--blank").stdout)
    assert graded(cli, blank, "and")["first_wrong"]["column"] == "sum"
    assert "no column to grade" in cli("trace", "and", "--grade", "p.csv", status=2).stderr


@pytest.mark.parametrize(
    "written, right",
    [("-1/3", True), ("−0,333", True), ("-0.33", True), ("-0.3", False), ("-0.34", False)],
)
def test_answers_as_students_write_them(cli, written, right):
    Path("a.csv").write_text(
        f"Sum;W1;Bias\n0;;{written}\n-1/3;;\n-1/3;;\n-1/3;1/3;0\n", "utf-8-sig"
    )
    flags = "--learning-rate", "1/3", "--epochs", 1, "--grade", "a.csv", "--json"
    assert cli("trace", "and", *flags).json["correct"] is right


def test_markdown_is_graded_too(cli):
    Path("key.md").write_text(cli("trace", "three.csv", "--markdown").stdout, "utf-8")
    verdict = cli("trace", "three.csv", "--grade", "key.md", "--json").json
    assert verdict["correct"] and not verdict["columns_not_graded"]


@pytest.mark.parametrize(
    "rule, shape",
    [("--learning-rate 1", ""), ("--book mit --bias-input 0", "--inputs 3 --rows 5"),
     ("--book berkeley", "--classes 3"), ("--book abu-mostafa --seed 4", "--inputs 1")],
)  # fmt: skip
def test_each_student_gets_their_own_problem_of_so_many_updates(cli, rule, shape):
    cli("exercise", *rule.split(), *shape.split(), "--updates", 5, "--students", 4)
    files = sorted(Path("exercises/data").iterdir())
    assert len({file.read_text() for file in files}) == 4
    for file in files:
        flags = "trace", file, *rule.split()
        traced = cli(*flags, "--json").json
        assert (traced["stop_reason"], traced["updates"]) == ("converged", 5)
        assert (
            Path("exercises/sheets", file.name).read_text("utf-8")
            == cli(*flags, "--blank", "--csv").stdout
        )
        key = Path("exercises/keys", file.stem + ".md")
        assert cli(*flags, "--grade", key, "--json").json["correct"]


def test_the_seed_and_the_name_choose_the_problem(cli):
    def problem(students, seed, folder):
        cli("exercise", "--students", students, "--seed", seed, "-o", folder)
        return Path(folder, "data", "ben.csv").read_text()

    assert problem("ana,ben", 1, "a") == problem("ben", 1, "b") != problem("ben", 2, "c")
    assert "in use" in cli("exercise", "-o", "a", status=2).stderr


@pytest.mark.parametrize(
    "flags, message",
    [("--students ../x", "cannot name a file"), ("--students a,A", "same name"),
     ("--students 0", "from 1"), ("--rule delta", "for ever"), ("--updates 0", "--updates must"),
     ("--rows 2 --inputs 1 --largest 1 --updates 40", "Found no problem")],
)  # fmt: skip
def test_an_impossible_exercise_leaves_nothing(cli, flags, message, monkeypatch):
    monkeypatch.setattr("rosenblatt.tracing.exercises._MOST_STEPS", 2000)
    assert message in cli("exercise", *flags.split(), status=2).stderr
    assert not Path("exercises").exists()


@pytest.mark.parametrize(
    "flags, ending",
    [("or --book duda-hart --epochs 3 --result pocket", 2), ("three.csv", 1),
     ("xor --kernel-degree 2 --epochs 1", 1), ("xor --degree 2 --epochs 1", 1)],
)  # fmt: skip
def test_a_trace_animates_its_own_run(cli, flags, ending):
    traced = cli("trace", *flags.split(), "--plot", "run.gif", "--json").json
    assert Image.open("run.gif").n_frames == 1 + traced["updates"] + ending


def test_only_two_inputs_can_be_animated(cli):
    assert "two inputs" in cli("trace", "00010111", "--plot", "a.gif", status=2).stderr
