"""The ``topicbook`` command. Each subcommand imports what it needs, so that help is instant."""

import gc
import io
import signal
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from topicbook.course import commands as course_commands
from topicbook.errors import InputError
from topicbook.extras import as_if_missing
from topicbook.runs.shared_parameters import READING, SHARED

#: Checkers of link formats, which jsonschema loads for a second. No notebook has such a format.
UNUSED = ["rfc3987_syntax"]
PATH = click.Path(path_type=Path)


def reading_options(command: Callable) -> Callable:
    """Add the options that say how to read a file."""
    for name, parameter in reversed(READING.items()):
        option, meaning = f"--{name.removesuffix('_column')}", f"{parameter.help.capitalize()}."
        command = click.option(option, multiple=name == "text", help=meaning)(command)
    return command


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {key: list(v) if isinstance(v, tuple) else v for key, v in options.items() if v}


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="topicbook")
def topicbook() -> None:
    """Run topic-modelling notebooks on any corpus, and build the book."""


@topicbook.command(add_help_option=False)
@click.argument("notebook", required=False, metavar="NOTEBOOK")
@click.option("--corpus", metavar="NAME|FILE|FOLDER", help="See `topicbook corpora` for names.")
@reading_options
@click.option("--language", metavar="CODE", help="Such as en, de, ru or zh.")
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler to fit on.")
@click.option(
    "--settings",
    type=click.Choice(["default", "starter", "paper"]),
    default="default",
    help="With paper, the replication runs.",
)
@click.option("-p", "pairs", nargs=2, multiple=True, metavar="NAME VALUE", help="Set a parameter.")
@click.option("--out", type=PATH, help="Folder for the report and the tables. Required.")
@click.option("--overwrite", is_flag=True, help="Replace the run in that folder, whatever it is.")
@click.option("-h", "--help", "wants_help", is_flag=True, help="Show a notebook's parameters too.")
def run(
    notebook: str | None,
    settings: str,
    pairs: tuple,
    out: Path | None,
    overwrite: bool,
    wants_help: bool,
    **options: Any,
) -> None:
    """Execute one notebook, and write its report."""
    from topicbook.runs import folders, parameters

    if wants_help:
        return click.echo(_run_help(notebook))
    if not notebook or not out:
        raise click.UsageError("Name a notebook, and a folder with --out.")
    options["id_column"] = options.pop("id")
    given = _given(options) | dict(pairs)
    name = parameters.choose_notebook(notebook, settings, given)
    values = parameters.check(name, parameters.preset(name, settings) | given)
    with as_if_missing("pyarrow"):  # papermill would load it, to reach Hadoop
        from topicbook.runs.execute import run_notebook

    if name != parameters.notebooks_called(notebook)[-1 if settings == "paper" else 0]:
        click.echo(f"Running the notebook {name}, which takes these parameters.")
    kept_before = set(out.glob("*-earlier-*.csv"))
    results = run_notebook(name, values, out, overwrite)
    _echo([f"Your edits are kept in {f}." for f in set(out.glob("*-earlier-*.csv")) - kept_before])
    folders.remember(out)
    _echo([*results["notes"], results["answer"]["text"], out / "report.html"])


def _run_help(notebook: str | None) -> str:
    """Return the options of ``run``, and then a notebook's parameters or the notebooks' names."""
    from topicbook.runs import parameters

    context = click.get_current_context()
    page = context.make_formatter()
    context.command.format_help(context, page)
    if not notebook:
        page.write_paragraph()
        page.write_text(f"Notebooks: {', '.join(parameters.notebook_names())}.")
        return page.getvalue()
    sections = {n: parameters.own_parameters(n) for n in parameters.notebooks_called(notebook)}
    sections["every notebook"] = {key: p for key, p in SHARED.items() if key not in READING}
    for name, declared in sections.items():
        with page.section(f"Parameters of {name}, set with -p"):
            page.write_dl([(k, f"{p.help} [default: {p.default!r}]") for k, p in declared.items()])
    return page.getvalue()


@topicbook.command()
@click.option("--out", type=PATH, default="_build", show_default=True)
@click.option("--recorded-only", is_flag=True, help="Execute nothing, and leave out your runs.")
def build(out: Path, recorded_only: bool) -> None:
    """Build the book into OUT/html."""
    from topicbook.book.build import build_book

    click.echo(build_book(out, execute=not recorded_only))


@topicbook.command()
@click.argument("notebooks", nargs=-1)
def reproduce(notebooks: tuple[str, ...]) -> None:
    """Record the book's runs again: those of the four papers, or of the named notebooks."""
    from topicbook.book.recording import method_notebooks, record
    from topicbook.runs.parameters import notebooks_called

    for chapter in notebooks or method_notebooks():
        for name in notebooks_called(chapter):
            click.echo(f"Recording {name}")
            click.echo(record(name))


@topicbook.command()
def corpora() -> None:
    """List the registered corpora."""
    from topicbook.corpus.registry import list_corpora

    for name, entry in list_corpora().iterrows():
        click.secho(f"{name} ({'on disk' if entry['on disk'] else 'not on disk'})", bold=True)
        about = f"{entry.about}. {entry.credit}. Terms: {entry.terms}."
        click.echo(textwrap.indent(f"{textwrap.fill(about, 96)}\n{entry.source}", "    "))


@topicbook.group(invoke_without_command=True)
def cache() -> None:
    """Show the place, size and limit of each cache, or clear them."""
    from topicbook import disk

    if not click.get_current_context().invoked_subcommand:
        _echo(disk.describe())


@cache.command()
@click.argument("names", nargs=-1, type=click.Choice(["fits", "embeddings"]))
def clear(names: tuple[str, ...]) -> None:
    """Delete the cached fits and embeddings, or only those named. Corpora are kept."""
    from topicbook import disk

    _echo([disk.clear(name) for name in names or disk.FILE_NAMES])


@topicbook.command()
@click.argument("source", type=PATH)
@reading_options
def inspect(source: Path, **options: Any) -> None:
    """Show what is read from a file or folder."""
    import collections

    from topicbook.corpus.base import opening
    from topicbook.corpus.readers import read_corpus

    corpus = read_corpus(source, **_given(options))
    lines = [corpus.name, *corpus.notes]
    lines += [f"{name}: {count:,}" for name, count in corpus.summary().items()]
    for name, values in {"class": corpus.labels, "split": corpus.split}.items():
        sizes = collections.Counter(v for v in ([] if values is None else values) if v is not None)
        lines += [f"  {name} {opening(value, 40)}: {n:,}" for value, n in sizes.most_common(12)]
        lines += [f"  and {len(sizes) - 12:,} more"] * (len(sizes) > 12)
    lines += [
        f"[{id}] {opening(text)}" for id, text in zip(corpus.ids, corpus.texts[:3], strict=False)
    ]
    _echo(lines)


@topicbook.command()
@click.argument("run_dir", type=PATH)
@click.argument("source", type=PATH)
@reading_options
@click.option("--out", type=PATH, help="A new CSV file. By default the table is printed.")
def predict(run_dir: Path, source: Path, out: Path | None, **options: Any) -> None:
    """Apply the classifier or the topics of a finished run to a file or folder."""
    from topicbook.waits import waiting

    if out and out.exists():
        raise InputError(f"{out} exists already. Choose another --out.")
    if out and not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent} for --out.")
    with waiting("Predicting"):
        from topicbook.report.tables import write_csv
        from topicbook.runs.predict import predict_file

        table, notes = predict_file(run_dir, source, **_given(options))
    _echo(notes, err=True)
    write_csv(table, out or sys.stdout)


for command in (course_commands.course, course_commands.mark, course_commands.record_lessons):
    topicbook.add_command(command)


def _echo(lines: list[Any], err: bool = False) -> None:
    """Print lines that may hold a user's text, without its control characters."""
    for line in lines:
        click.echo("".join(c if c.isprintable() else " " for c in str(line)), err=err)


def main() -> None:
    """Run the command line. A user's mistake ends in its message, not in a traceback."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    gc.set_threshold(100_000, 50)  # imports make many objects, and little garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with as_if_missing(*UNUSED):
            topicbook()
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
