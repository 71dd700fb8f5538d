"""The one exception that is shown to users as their own to mend. Any other is a bug, and keeps its traceback."""


class InputError(ValueError):
    """The data or a setting cannot be used. The message names the cause and the repair.

    Examples
    --------
    >>> import boundlib as bl
    >>> try:
    ...     bl.analyze([1, 2, 3], ["cat", "cat", "cat"])
    ... except bl.InputError as error:
    ...     print(error)
    the labels hold only the class 'cat'; at least two classes are needed
    """
