import pytest

from boundlib.course.questions import Check, Prediction

SHARE = Check({"error": 5 / 24}, "%", {19 / 24: "That is the accuracy."})
ROWS = Check({"rows": 52_984}, "rows")


@pytest.mark.parametrize("text", ["20.8", "20.8 %", "20,8%", "0.208", ".21", " 5 / 24 ", "21"])
def test_a_share_is_right_however_it_is_written(text):
    assert SHARE.judge("error", text) == (True, "Right: 20.83 %.")


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("25", "too high"),
        ("0.25", "too high"),
        ("10", "too low"),
        ("0.208 %", "too low"),
        ("−3", "too low"),
        ("250", "too high"),
        ("79.2", "That is the accuracy."),
        *[(text, "Type a number") for text in ["", "a fifth", "1/0", "nan", "1e999", "9" * 500, "<b>1</b>"]],
    ],
)
def test_a_wrong_answer_gets_a_pointer(text, reply):
    right, said = SHARE.judge("error", text)
    assert not right
    assert reply in said


def test_a_whole_number_must_be_exact():
    assert all(ROWS.judge("rows", text)[0] for text in ["52984", "52,984", "52 984 rows"])
    assert not ROWS.judge("rows", "52983")[0]


def test_a_prediction_needs_its_answer_among_the_options():
    with pytest.raises(ValueError, match="not among the options"):
        Prediction("yes", "no", right="maybe", why="")
