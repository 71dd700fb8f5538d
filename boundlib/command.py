"""The `boundlib` command. Everything slow is imported inside the subcommand that needs it."""

import argparse
import atexit
import codecs
import gc
import io
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from boundlib import __version__
from boundlib.errors import InputError, Option

if TYPE_CHECKING:
    from boundlib.data.dataset import Dataset

_EXAMPLES = """\
examples:
  boundlib report penguins.csv --label species --html report.html
  boundlib report wine.csv --source acids='*acid*,pH' --source rest=4:8 --json
  boundlib report audio.parquet video.parquet labels.csv --key clip --group speaker
  boundlib report data.xlsx --predictions forest.csv network.csv
  boundlib report screening.csv --loss ill=20 --by clinic --cost scan=300
  boundlib report pictures.zip --embed

Name a column by its heading, by its position from 1, or as 'first' or 'last'.
"""
_FLAGS = {"groups": "group", "kinds": "kind", "sources": "source", "costs": "cost"}
_PLAINER = str.maketrans("–−—×“”\u00a0", '---x"" ') | str.maketrans({"≤": "<=", "≥": ">=", "…": "..."})


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"boundlib: {_one_line(message)}; see '{self.prog} --help'\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand. Bad input gives one line on standard error, and the exit code 2."""
    codecs.register_error("boundlib", _plainer)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="boundlib")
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
    except (InputError, OSError) as error:
        print("boundlib:", _one_line(error.worded(_flag) if isinstance(error, InputError) else error), file=sys.stderr)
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
    formats = "tables (CSV, Excel, Parquet and many more), arrays, or folders or zips of pictures; each is a source"
    parser.add_argument("files", nargs="+", metavar="PATH", help=formats)
    pairs: dict[str, Any] = {"action": "append", "type": _pair, "default": []}

    add = parser.add_argument_group("columns").add_argument
    add("--label", metavar="COLUMN", help="the class of each row (default: the one column that is beyond doubt)")
    add("--group", metavar="COLUMN", help="rows that belong together, such as those of one patient")
    add("--key", metavar="COLUMN", help="matches rows across files (default: a shared ID, or else their order)")
    add("--count", metavar="COLUMN", help="says how often each row occurred")
    add("--source", metavar="NAME=COLUMNS", help="a source of columns, patterns or ranges: a,b* or 3:8", **pairs)
    add("--ignore", metavar="COLUMNS", action="append", default=[], help="columns to leave out")
    add("--keep", metavar="COLUMNS", action="append", default=[], help="columns to use although they look like IDs")
    add("--kind", metavar="SOURCE=KIND", help="read a source as features, votes or distances", **pairs)
    add(
        "--join",
        choices=["row", "stack", "class"],
        help="files hold the same rows, more rows, or only the same classes",
    )

    add = parser.add_argument_group("analysis").add_argument
    add("--predictions", metavar="FILE", nargs="+", action="extend", help="held-out predictions to judge")
    add("--rows-are", metavar="KIND", help="independent, copies, synthetic, visits or recordings")
    add(
        "--embed", metavar="MODEL", nargs="?", const=True, default=False, help="pretrained features for text and photos"
    )
    amounts: dict[str, Any] = pairs | {"type": _amount}
    add("--loss", metavar="CLASS=N", help="the cost of missing a class, or TRUE:DECISION=N of one mistake", **amounts)
    add(
        "--prior",
        metavar="CLASS=SHARE",
        help="a class's share of the cases to come, or 'equal'",
        action="append",
        type=_share,
        default=[],
    )
    add("--by", metavar="COLUMN", help="the floor in each of this column's subgroups")
    add("--cost", metavar="SOURCE=N", help="what a source costs for one row, to say which to buy", **amounts)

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


def _amount(text: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    try:
        return name, float(Fraction(number if name else ""))
    except (ValueError, ZeroDivisionError):
        raise argparse.ArgumentTypeError(f"{text!r} must be a name, then '=', then a number") from None


def _share(text: str) -> tuple[str, float] | str:
    return text if text == "equal" else _amount(text)


def _flag(option: Option) -> str:
    """An option as it is typed in this system's shell."""
    words = ["--" + _FLAGS.get(option.name, option.name).replace("_", "-"), *filter(None, [option.value])]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _flags(keywords: Mapping[str, Any]) -> str:
    """The options to add to the command, for these keywords of `analyze`."""
    listed = {name: [values] if isinstance(values, str) else values for name, values in keywords.items()}
    return "add " + " ".join(_flag(Option(name, value)) for name, values in listed.items() for value in values)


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
    loss: list[tuple[str, float]],
    prior: list[Any],
    by: str | None,
    cost: list[tuple[str, float]],
    html: Path | None,
    csv: Path | None,
    as_json: bool,
    unit: str,
    **options: Any,
) -> None:
    from boundlib.data.saving import check_report_target, check_target

    atexit.register(gc.freeze)  # spares a sweep of every imported module at exit
    inputs = (*files, *(predictions or ()))
    if html:
        check_report_target(html, inputs)
    if csv:
        check_target(csv, inputs, folder=True)
    if "equal" in prior and len(prior) > 1:
        raise InputError("give --prior either as 'equal' or as shares, not both")

    from boundlib import load, read_predictions

    analysis = {name: options.pop(name) for name in ("seed", "rows_are", "embed")}
    analysis["prior"] = "equal" if "equal" in prior else dict(prior) or None
    sources = {name: [columns for other, columns in source if other == name] for name, _ in source}
    with _progress_line() as progress:
        data = load(files, sources=sources, kinds=dict(kind), progress=progress, **options)
        classifiers = read_predictions(predictions, data) if predictions else {}
        asked = _asked(data, by, dict(cost))

        from boundlib import analyze, report

        study = analyze(data, loss=_loss(dict(loss), data.labels), progress=progress, **analysis)
        if as_json:
            text = json.dumps(report.summary(study, classifiers, **asked), indent=2, allow_nan=False)
        else:
            text = report.summary_text(study, classifiers, unit, settle=_flags, **asked)
            text += f"\n\nThe report is in {html}." if html else "\n\nFor figures, add --html FILE."
        if html:
            report.write_report(study, html, classifiers, unit, progress, **asked)
        if csv:
            report.write_tables(study, csv, classifiers, unit, progress, inputs, **asked)
    print("\n".join(map(_printable, text.split("\n"))))


def _asked(data: "Dataset", by: str | None, costs: dict[str, float]) -> dict[str, Any]:
    """The subgroups and costs for the report, checked before the analysis is paid for."""
    from boundlib.data.labels import quoted
    from boundlib.data.tables import find_column

    if costs and costs.keys() != data.sources.keys():
        raise InputError(
            f"give --cost for each source: it names {quoted(costs)}, but the sources are {quoted(data.sources)}"
        )
    columns = [name for part in (*data.sources.values(), data.unused) for name in getattr(part, "columns", ())]
    return {"by": by and find_column(columns, by, "the subgroups"), "costs": costs or None}


def _loss(costs: dict[str, float], labels: Any) -> dict[Any, float] | None:
    """'ill:healthy' is one mistake, unless a class is called so."""
    whole = set(labels) if hasattr(labels, "shape") else set()
    return {
        name if name in whole or ":" not in name else tuple(name.split(":", 1)): cost for name, cost in costs.items()
    } or None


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


def _plainer(error: Any) -> tuple[str, int]:
    """For what a console's code page lacks: a plain dash and the like, or else a question mark."""
    return error.object[error.start : error.end].translate(_PLAINER).encode("ascii", "replace").decode(), error.end


def _printable(text: str) -> str:
    """Users' names may hold control codes, which a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _one_line(message: object) -> str:
    return " ".join(_printable(str(message)).split())
