"""The parts of the book that are written from data: the scoreboard, reference tables, your runs."""

import importlib
import re
from pathlib import Path

import yaml

from topicbook.book import measured
from topicbook.book.recording import RECORDED, page_name
from topicbook.corpus.registry import list_corpora
from topicbook.paths import PROJECT
from topicbook.report.claims import Paper, Verdict
from topicbook.report.tables import markdown_table, plain
from topicbook.runs import folders, notebooks, parameters, report
from topicbook.runs.shared_parameters import SHARED, Parameter


def write_all(source: Path, runs: dict[str, Path]) -> None:
    """Write the fragments that hand-written pages include, and a page for each run."""
    fragments = {
        "scoreboard": scoreboard(),
        "times": recorded_times(),
        "parameters": parameter_reference(),
        "corpora": corpus_reference(),
        "api": api_reference(),
        **{f"answer-{name}": plain(r["answer"]["text"]) for name, r in _recorded().items()},
        **measured.fragments(),
        "runs": "\n".join(f"- {{doc}}`/runs/{name}`" for name in runs) or "This build holds none.",
    }
    (source / "_generated").mkdir()
    for name, text in fragments.items():
        (source / "_generated" / f"{name}.md").write_text(text + "\n", "utf-8")
    for name, folder in runs.items():
        page = run_page(folder, is_starter=name.startswith("starter"))
        (source / "runs" / f"{name}.md").write_text(page, "utf-8")


def _recorded() -> dict[str, dict]:
    """Return the records of the chapters, in the order of the table of contents."""
    parts = yaml.safe_load((PROJECT / "_toc.yml").read_text("utf-8"))["parts"]
    files = [Path(chapter["file"]) for part in parts for chapter in part["chapters"]]
    names = [file.name for file in files if file.parent.name == RECORDED.name]
    return {name: folders.read_results(RECORDED / name) or {} for name in names}


def _badge(verdict: str, count: str = "") -> str:
    return f'<span class="verdict {verdict.replace(" ", "-")}">{count} {verdict}</span>'


def scoreboard() -> str:
    """Return a tally of each recorded chapter's verdicts, and then its claims one by one.

    Every claim links to its evidence in both. The links are HTML, because their anchors are in a
    notebook's output, where Sphinx does not look for targets.
    """

    def evidence(chapter: str, claim: dict, text: str) -> str:
        return f'<a href="reproductions/{chapter}.html#claim-{claim["number"]}">{text}</a>'

    tallies, blocks = [], []
    for name, results in _recorded().items():
        entry, claims = Paper(name).entry, results["claims"]
        link = f"[{entry['title']}](reproductions/{name})"
        lines = []
        for verdict in Verdict:
            if numbers := [
                evidence(name, c, f"claim&nbsp;{c['number']}")
                for c in claims
                if c["verdict"] == verdict
            ]:
                lines.append(f"{_badge(verdict, str(len(numbers)))} {', '.join(numbers)}")
        tallies.append([link, "<br>".join(lines)])
        rows = (
            [
                f"{c['number']}. {plain(c['claim'])}",
                f"{evidence(name, c, _badge(c['verdict']))} <small>{plain(c['caveat'])}</small>",
            ]
            for c in claims
        )
        table = markdown_table("Claim | Verdict", rows)
        blocks.append(f"**{link}**. {entry['citation']}\n\n::::{{div}} scoreboard\n{table}::::\n")
    tally = f"::::{{div}} tally\n{markdown_table('Chapter | Verdicts', tallies)}::::\n"
    return "\n".join([tally, "## Claim by claim\n", *blocks])


def recorded_times() -> str:
    """Return how long each recorded run took."""
    keys = "cold_seconds", "cached_seconds"
    rows = (
        [
            f"`{name}`",
            *(f"{r[key] / 60:.1f}" if key in r else "not measured" for key in keys),
            str(r["cores"]),
        ]
        for name, r in _recorded().items()
    )
    return markdown_table("Notebook | Minutes, cold | Minutes, from the cache | Cores", rows)


def parameter_reference() -> str:
    """Return the parameters that all notebooks share, then each notebook's own."""

    def code(value: object) -> str:
        return "`" + str(value).replace("|", r"\|") + "`"

    def rows(declared: dict[str, Parameter]) -> dict[str, list[str]]:
        return {k: [code(k), plain(p.help), code(repr(p.default))] for k, p in declared.items()}

    header = "Name | Meaning | Default"
    blocks = ["## In every notebook\n", markdown_table(header, rows(SHARED).values())]
    for name in parameters.notebook_names():
        own, columns = rows(parameters.own_parameters(name)), header
        if name.startswith(parameters.REPLICATIONS):
            paper, columns = parameters.preset(name, "paper"), f"{header} | Paper settings"
            own = {k: [*row, code(paper[k]) if k in paper else ""] for k, row in own.items()}
        blocks += [f"## `{name}`\n", markdown_table(columns, own.values())]
    return "\n".join(blocks)


def corpus_reference() -> str:
    """Return a definition list of the registered corpora."""
    return "\n".join(
        f"`{name}`\n: {plain(entry.about)}. **Credit:** {plain(entry.credit)}. "
        f"**Terms:** {plain(entry.terms)}. "
        + (f"**Beside the paper:** {plain(entry.differs)}. " if entry.differs else "")
        + f"[Source]({entry.source})\n"
        for name, entry in list_corpora().iterrows()
    )


def api_reference() -> str:
    """Return an entry for every public name, package by package."""
    blocks, seen = [], set()
    for package in [
        "",
        ".models",
        ".k_selection",
        ".classification",
        ".evaluation",
        ".text",
        ".runs",
    ]:
        module = importlib.import_module(f"topicbook{package}")
        blocks.append(f"## `tb{package}`\n")
        for name in dir(module):
            if callable(thing := getattr(module, name)) and thing not in seen:
                seen.add(thing)
                kind = "class" if isinstance(thing, type) else "function"
                members = "\n   :members:\n   :show-inheritance:" * (kind == "class")
                blocks.append(
                    f"```{{eval-rst}}\n.. auto{kind}:: {module.__name__}.{name}{members}\n```\n"
                )
    return "\n".join(blocks)


def run_page(folder: Path, is_starter: bool) -> str:
    """Return a run's report as a page of the book."""
    results = folders.read_results(folder) or {}
    notebook = notebooks.read(folder / folders.NOTEBOOK)
    names = [n for n in parameters.notebook_names() if Path(n).name == results["notebook"]]
    links = " ".join(f"See {{doc}}`/{page_name(name)}`." for name in names[:1])
    title = f"{'Starter run' if is_starter else folder.name}. {report.title_of(notebook, results)}"
    blocks = [
        # Sphinx's themes copy a title into menus and links without escaping it.
        "# " + plain(re.sub(r"""[<>&"`$\\]""", " ", title)),
        f"Finished on {plain(results['finished'][:10])}. {links}",
    ]
    for heading, html in report.report_sections(notebook).items():
        one_line = " ".join(html.splitlines())  # so that no text can end the block
        blocks += [f"## {heading}"] * bool(heading) + [f"```{{raw}} html\n{one_line}\n```"]
    return "\n\n".join(blocks) + "\n"
