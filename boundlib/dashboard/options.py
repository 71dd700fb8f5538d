"""What the upload form calls the options of `load` and `analyze`, in its controls and in messages."""

from boundlib.errors import Option

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp866": "Cyrillic (DOS)",
    "koi8-r": "Cyrillic (KOI8)",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Chinese (simplified)",
    "cp950": "Chinese (traditional)",
    "cp949": "Korean",
}
TITLES = {
    "decimal": "Decimal mark",
    "join": "The files hold",
    "rows_are": "The rows are",
    "groups": "Group",
    "ignore": "Source",
    "kinds": "Holds",
    "embed": "Use pretrained features",
}
"""Any other control is called like its option."""
MENUS = {
    "separator": {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"},
    "decimal": {".": "point", ",": "comma"},
    "header": {"yes": "there is one", "no": "there is none"},
    "encoding": _ENCODINGS,
    "join": {"row": "the same rows, in order", "stack": "parts of one table", "class": "other objects, same classes"},
    "rows_are": {
        "independent": "independent",
        "copies": "near copies of each other",
        "recordings": "stretches of recordings",
        "visits": "repeated visits",
        "synthetic": "partly synthetic",
    },
}


def control_for(option: Option) -> str:
    """The control, and its setting if the option has a value, as in “The files hold: parts of one table”."""
    title = TITLES.get(option.name, option.name.capitalize())
    if option.value is None:
        return f"“{title}”"
    return f"“{title}: {MENUS.get(option.name, {}).get(option.value, option.value)}”"
