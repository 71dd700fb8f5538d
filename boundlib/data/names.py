"""What a column's name says about it."""

import re

_THING = (
    "patient|subject|participant|person|user|customer|client|member|student|employee|writer|speaker|session|animal"
    "|household|donor|respondent|recording"
)
_NUMBERED = f"{_THING}|row|record|case|sample|order|account|invoice|serial|ticket|item|image|visit|product|subj|pat"
_ID = re.compile(
    rf"(.* )?(id|uuid|guid|identifier)|id (?!\d).*|(.* )?({_NUMBERED}) ?(id|no|nr|nbr|num|number|key|#|№)"
    rf"|{_THING}|(row ?)?(idx|index|names)|row|serial|no|nr|#|№|mrn|unnamed( \d+)?"
)


def words(name: object) -> str:
    """'TrueLabel', 'true_label' and 'TRUE.LABEL' are all 'true label'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z]{2})(?=\d)", " ", str(name))
    return " ".join(re.findall(r"[^\W_]+|[#№%]", spaced.casefold()))


def says_id(name: object) -> bool:
    """True for a name that plainly says that its column names rows, or who or what they come from.

    >>> [says_id(name) for name in ("PATIENTID", "customerId", "record_no", "spend_per_customer", "paid")]
    [True, True, True, False, False]
    """
    return isinstance(name, str) and bool(_ID.fullmatch(words(name)))
