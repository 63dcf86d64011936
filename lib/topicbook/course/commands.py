"""The subcommands for students and teachers. Each imports what it needs."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--solutions", is_flag=True, help="Write the solved notebooks, to DIR/solutions.")
def course(folder: Path, solutions: bool) -> None:
    """Write the course's notebooks. Existing files are kept."""
    from topicbook.course.lessons import write_course

    click.echo("\n".join(write_course(folder, solutions)))


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option(
    "--out",
    type=PATH,
    default="marks.csv",
    show_default=True,
    help="A new CSV file. The other tables and the feedback are written beside it.",
)
@click.option(
    "--timeout", type=click.IntRange(1), default=120, show_default=True, help="Seconds per cell."
)
def mark(folder: Path, out: Path, timeout: int) -> None:
    """Mark submitted notebooks, and write feedback. This runs the students' code."""
    from topicbook.course import marking

    for line in marking.mark(folder, out, timeout):
        click.echo("".join(c if c.isprintable() else " " for c in line))


@click.command("record-lessons")
@click.argument("names", nargs=-1)
def record_lessons(names: tuple[str, ...]) -> None:
    """Execute lessons, and rewrite their recorded outputs."""
    from topicbook.course import lessons

    lessons.record_lessons(*names)
