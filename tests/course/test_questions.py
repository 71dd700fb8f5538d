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


@pytest.mark.parametrize(
    ("answer", "unit", "text", "right"),
    [
        (0.4564, "bits", "0.456 nats", False),
        (0.4564, "bits", "0.316 nats", True),
        (0.4564, "bits", "0.46 bit", True),
        (0.4564, "bits", "45.6 %", False),
        (0.3085, "%", "31 thousand", False),
        (0.3085, "%", "3.1e-1", True),
        (0.3085, "%", "30", False),
        (0.2053, "", "0.21", True),
        (0.2053, "", "0.20", False),
        (0.2453, "", "0.2", False),
        (0.0104, "%", "1.0", True),
    ],
)
def test_units_count_and_fair_rounding_passes(answer, unit, text, right):
    assert Check({"box": answer}, unit).judge("box", text)[0] == right


def test_a_slip_belongs_to_its_own_box():
    check = Check({"Threshold": 0.92, "Risk": 0.205}, slips={"Risk": {0.15: "That is the error rate."}})
    assert check.judge("Risk", "0.15") == (False, "That is the error rate.")
    assert check.judge("Threshold", "0.15") == (False, "Not yet: that is too low.")
    with pytest.raises(ValueError, match="Rsik"):
        Check({"Risk": 0.2}, slips={"Rsik": {}})


def test_a_whole_number_must_be_exact():
    assert all(ROWS.judge("rows", text)[0] for text in ["52984", "52,984", "52 984 rows"])
    assert not ROWS.judge("rows", "52983")[0]


def test_a_prediction_needs_its_answer_among_the_options():
    with pytest.raises(ValueError, match="not among the options"):
        Prediction("yes", "no", right="maybe", why="")
