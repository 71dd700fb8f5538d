"""The `boundlib` command. Everything slow is imported inside the subcommand that needs it."""

import argparse
import atexit
import gc
import json
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from boundlib import __version__

_EXAMPLES = """\
examples:
  boundlib report penguins.csv --label species --html report.html
  boundlib report wine.csv --source acids='*acid*,pH' --source rest=4:8 --json
  boundlib report audio.parquet video.parquet labels.csv --key clip --group speaker
  boundlib report data.xlsx --predictions forest.csv network.csv
  boundlib report pictures.zip

Name a column by its heading, by its position from 1, or as 'first' or 'last'.
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"boundlib: {_one_line(message)}; see '{self.prog} --help'\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand. Bad input gives one line on standard error, and the exit code 2."""
    parser = _parser()
    options = vars(parser.parse_args(arguments))
    if "run" not in options:
        parser.print_help()
        return 0
    try:
        options.pop("run")(**options)
    except KeyboardInterrupt:
        return 130
    except MemoryError:
        print("boundlib: there is not enough memory; try fewer rows or columns", file=sys.stderr)
        return 1
    except (ValueError, OSError) as error:
        print("boundlib:", re.sub(r"the option '(\w+)'", r"--\1", _one_line(error)), file=sys.stderr)
        return 2
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="boundlib", description="How low can classification error go?")
    parser.add_argument("--version", action="version", version=f"boundlib {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, run: Any, purpose: str, epilog: str | None = None) -> argparse.ArgumentParser:
        text = {"help": purpose, "description": purpose.capitalize() + ".", "epilog": epilog}
        sub = commands.add_parser(name, formatter_class=argparse.RawDescriptionHelpFormatter, **text)  # type: ignore[arg-type]
        sub.set_defaults(run=run)
        return sub

    add = command("dashboard", _dashboard, "open the dashboard in a browser").add_argument
    add("--port", type=int, metavar="N", help="the port to serve on (default: a free one)")
    add("--host", default="127.0.0.1", help="the address to serve on; any but loopback demands a token")
    add("--no-browser", dest="browser", action="store_false", help="only print the address")
    add("--visitors", type=int, default=argparse.SUPPRESS, metavar="N", help="the most pages open at once")
    add("--notebooks", type=Path, metavar="FOLDER", help="serve this folder's dashboard.ipynb and lessons/")
    add("--url", metavar="ADDRESS", help="that visitors use behind a proxy, with any path prefix; demands a token")

    _report_options(command("report", _report, "estimate the error floor of your data", _EXAMPLES))

    add = command("notebooks", _notebooks, "copy the notebooks and lessons into a folder").add_argument
    add("folder", type=Path, metavar="FOLDER", help="made if need be; files already there are kept")
    return parser


def _report_options(parser: argparse.ArgumentParser) -> None:
    formats = "CSV, TSV, Excel, Parquet or NumPy files, or folders or zips of pictures; each is a source"
    parser.add_argument("files", nargs="+", metavar="PATH", help=formats)
    pairs: dict[str, Any] = {"action": "append", "type": _pair, "default": []}

    add = parser.add_argument_group("columns").add_argument
    add("--label", metavar="COLUMN", help="the class of each row (default: the one column that is beyond doubt)")
    add("--group", metavar="COLUMN", help="rows that belong together, such as those of one patient")
    add("--key", metavar="COLUMN", help="matches rows across files (default: a shared ID, or else their order)")
    add("--source", metavar="NAME=COLUMNS", help="a source of columns, patterns or ranges: a,b* or 3:8", **pairs)
    add("--ignore", metavar="COLUMNS", action="append", default=[], help="columns to leave out")
    add("--keep", metavar="COLUMNS", action="append", default=[], help="columns to use although they look like IDs")
    add("--kind", metavar="SOURCE=KIND", help="read a source as features, votes or distances", **pairs)
    add(
        "--join",
        choices=["row", "stack", "class"],
        help="files hold the same rows, more rows, or only the same classes",
    )
    add("--predictions", metavar="FILE", nargs="+", action="extend", help="held-out predictions to judge")

    add = parser.add_argument_group("output").add_argument
    add("--html", metavar="FILE", type=Path, help="write a report that opens offline")
    add("--csv", metavar="FOLDER", type=Path, help="write the report's tables and curves")
    add("--json", dest="as_json", action="store_true", help="print one JSON object in place of the summary")
    add("--unit", choices=["bits", "nats"], default="bits", help="of information (default: bits; JSON is in nats)")
    add("--seed", type=int, default=0, metavar="N", help="the same seed gives the same numbers (default: 0)")

    add = parser.add_argument_group("if a file is misread").add_argument
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1251")
    add("--separator", metavar="CHAR", type=lambda text: "\t" if text in ("tab", r"\t") else text, help="or 'tab'")
    add("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ','")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row names the columns")
    add("--sheet", metavar="NAME", help="of a workbook (default: the largest)")


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals and value):
        raise argparse.ArgumentTypeError(f"{text!r} must be a name, then '=', then a value")
    return name, value


def _dashboard(**options: Any) -> None:
    from boundlib.dashboard.server import serve

    serve(**options)


def _notebooks(folder: Path) -> None:
    from boundlib.dashboard.folders import notebooks_folder

    origin = notebooks_folder()
    names = [path.relative_to(origin) for path in sorted(origin.rglob("*.ipynb"))]
    names = [name for name in names if ".ipynb_checkpoints" not in name.parts]
    new = [name for name in names if not (folder / name).exists()]
    for name in new:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(origin / name, folder / name)
    kept = f", and kept the {len(names) - len(new)} already there" if len(new) < len(names) else ""
    print(f"Copied {len(new)} notebooks to {folder}{kept}. Start with your-data.ipynb.")


def _report(
    files: list[str],
    source: list[tuple[str, str]],
    kind: list[tuple[str, str]],
    predictions: list[str] | None,
    html: Path | None,
    csv: Path | None,
    as_json: bool,
    unit: str,
    seed: int,
    **options: Any,
) -> None:
    from boundlib.data.saving import check_report_target, check_target

    atexit.register(gc.freeze)  # spares a sweep of every imported module at exit
    inputs = [*files, *(predictions or ())]
    if html:
        check_report_target(html, inputs)
    if csv:
        check_target(csv, inputs, folder=True)

    from boundlib import load, read_predictions

    sources: dict[str, list[str]] = {}
    for name, columns in source:
        sources.setdefault(name, []).append(columns)
    with _progress_line() as progress:
        data = load(files, sources=sources, kinds=dict(kind), progress=progress, **options)
        classifiers = read_predictions(predictions, data) if predictions else {}

        from boundlib import analyze, report

        data = replace(data, notes=(*data.notes, *getattr(classifiers, "notes", ())))
        study = analyze(data, seed=seed, progress=progress)
        result = report.summary(study, classifiers) if as_json else report.summary_text(study, classifiers, unit)
        if html:
            report.write_report(study, html, classifiers, unit, progress)
        if csv:
            report.write_tables(study, csv, classifiers, unit, progress, tuple(inputs))
    if as_json:
        print(json.dumps(result, indent=2, allow_nan=False))
        return
    lines = [*str(result).split("\n"), "", f"The report is in {html}." if html else "For figures, add --html FILE."]
    text = "\n".join(map(_printable, lines))
    print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


@contextmanager
def _progress_line() -> Iterator[Any]:
    """A bar that redraws itself and is wiped at the end, on a terminal only."""
    if not sys.stderr.isatty():
        yield None
        return
    width = shutil.get_terminal_size().columns - 1

    def show(share: float, text: str) -> None:
        line = f"[{'#' * round(20 * share):<20}] {share:4.0%} {_one_line(text)}"
        print(f"\r{line[:width]:<{width}}", end="", file=sys.stderr, flush=True)

    try:
        show(0, "Starting")
        yield show
    finally:
        print(f"\r{'':<{width}}\r", end="", file=sys.stderr, flush=True)


def _printable(text: str) -> str:
    """Users' names may hold control codes, which a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _one_line(message: object) -> str:
    return " ".join(_printable(str(message)).split())
