"""The one exception that is shown to users as their own to mend. Any other is a bug, and keeps its traceback."""

from collections.abc import Callable
from typing import NamedTuple


class Option(NamedTuple):
    """A keyword that a message points to, with the value to give it if there is one. Each way in words it itself."""

    name: str
    value: str | None = None

    def __str__(self) -> str:
        return f"the option {self.name!r}" if self.value is None else f"{self.name}={self.value!r}"


class InputError(ValueError):
    """The data or a setting cannot be used. The message names the cause and the repair.

    Parameters
    ----------
    *parts : str or Option
        The pieces of the message, in order.

    Examples
    --------
    >>> import boundlib as bl
    >>> try:
    ...     bl.analyze([1, 2, 3], ["cat", "cat", "cat"])
    ... except bl.InputError as error:
    ...     print(error)
    the labels hold only the class 'cat'; at least two classes are needed
    """

    def worded(self, name: Callable[[Option], str]) -> str:
        """The message, with each option called what `name` calls it: a command's flag, or a form's control."""
        return "".join(name(part) if isinstance(part, Option) else str(part) for part in self.args)

    def __str__(self) -> str:
        return self.worded(str)
