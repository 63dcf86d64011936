"""The parts of the book that are written from data: the scoreboard, reference tables, your runs."""

import json
import re
from pathlib import Path

import pandas as pd
import yaml

from topicbook.book import api, explorers, measured
from topicbook.book.blocks import refresh
from topicbook.book.recording import RECORDED, page_name
from topicbook.corpus.registry import list_corpora
from topicbook.paths import PROJECT
from topicbook.report.claims import Paper, Verdict
from topicbook.report.tables import markdown_table, plain
from topicbook.runs import folders, notebooks, parameters, report
from topicbook.runs.shared_parameters import SHARED, Parameter


def fragments() -> dict[str, str]:
    """Return the fragments that follow from committed files, and that a page may hold as blocks."""
    return {
        "scoreboard": scoreboard(),
        "times": recorded_times(),
        "parameters": parameter_reference(),
        "corpora": corpus_reference(),
        **{f"answer-{name}": plain(r["answer"]["text"]) for name, r in _recorded().items()},
        **measured.fragments(),
    }


def write_all(source: Path, runs: dict[str, Path]) -> None:
    """Fill the blocks of the staged book, and write what its pages include, and further pages."""
    included = fragments()
    refresh(source, included)
    included |= {
        "api": api.overview(),
        "runs": "\n".join(f"- {{doc}}`/runs/{name}`" for name in runs) or "This build holds none.",
        **explorer_places(),
    }
    (source / "_generated").mkdir()
    for name, text in included.items():
        (source / "_generated" / f"{name}.md").write_text(text + "\n", "utf-8")
    api.write_pages(source / "guide" / "api")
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

    def listed(declared: dict[str, Parameter], paper: dict[str, object]) -> str:
        return "".join(
            f"- **`{name}`**: {plain(parameter.help.rstrip('.'))}.<br>\n"
            f"  <small>Takes {_allowed(name, parameter)}. Default: `{parameter.default!r}`."
            + (f" Paper settings: `{paper[name]}`." if name in paper else "")
            + "</small>\n"
            for name, parameter in declared.items()
        )

    parts = ["## In every notebook\n", listed(SHARED, {})]
    for name in parameters.notebook_names():
        paper = parameters.preset(name, "paper") if name.startswith(parameters.REPLICATIONS) else {}
        parts += [f"## `{name}`\n", listed(parameters.own_parameters(name), paper)]
    return "\n".join(parts)


def _allowed(name: str, parameter: Parameter) -> str:
    """Put into words what ``parameters.check`` accepts."""
    lowest = "1, or -1" if name == "n_jobs" else int(name.startswith("n_"))
    return {
        "bool": "`True` or `False`",
        "int": f"a whole number from {lowest}",
        "float": f"a number from {lowest}",
        "str": "text",
        "list[int]": f"a list of whole numbers from {lowest}",
        "list[str]": "a list of texts",
        "str | list[str]": "one text or a list of them",
    }[parameter.annotation]


def corpus_reference() -> str:
    """Return a list of the registered corpora."""
    return "\n".join(
        f"- **`{name}`**: {plain(entry.about)}.<br>\n"
        f"  <small>**Credit:** {plain(entry.credit)}. **Terms:** {plain(entry.terms)}. "
        + (f"**Beside the paper:** {plain(entry.differs)}. " if entry.differs else "")
        + f"[Source]({entry.source})</small>"
        for name, entry in list_corpora().iterrows()
    )


def explorer_places() -> dict[str, str]:
    """Return each explorer's place on its page, holding the data that it draws."""
    registry = list_corpora()[["about", "credit", "terms"]]
    corpora = {n: explorers.recording(n) | registry.loc[n].to_dict() for n in explorers.CORPORA}
    steps = pd.read_csv(RECORDED / "entm_ts" / "words-added-in-first-split.csv").fillna("")
    data = {"k": corpora, "topic": corpora, "group": steps.to_dict("records")}
    places = {}
    for name, values in data.items():
        text = json.dumps(values, separators=(",", ":")).replace("<", r"\u003c")
        places[f"{name}-explorer"] = (
            f'```{{raw}} html\n<div class="explorer" id="{name}-explorer">'
            f'<script type="application/json">{text}</script>'
            "<noscript>This explorer needs JavaScript.</noscript></div>\n```"
        )
    return places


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
