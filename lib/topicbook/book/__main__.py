"""``python -m topicbook.book``: commands that rewrite generated files in a checkout."""

import click

from topicbook.book import explorers


@click.group()
def book() -> None:
    """Rewrite the generated parts of the book's source."""


@book.command()
def refresh() -> None:
    """Rewrite the generated blocks in the pages, such as the tables of guide/speed.md."""
    from topicbook.book import blocks, generated
    from topicbook.paths import PROJECT

    for page in blocks.refresh(PROJECT / "book", generated.fragments()):
        click.echo(page)


@book.command("record-explorers")
@click.argument("corpora", nargs=-1, type=click.Choice(explorers.CORPORA))
def record_explorers(corpora: tuple[str, ...]) -> None:
    """Fit the explorers' models again, on all their corpora or on the named ones."""
    for name in corpora or explorers.CORPORA:
        click.echo(f"Recording {name}")
        explorers.record(name)


if __name__ == "__main__":
    book()
