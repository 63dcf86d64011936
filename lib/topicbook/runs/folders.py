"""A run's folder: whose it is, how it is replaced, and the list of the user's runs."""

import contextlib
import hashlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from topicbook.errors import InputError
from topicbook.paths import cache_folder
from topicbook.runs.cleanup import SCRATCH, remove_abandoned, scratch_folder

#: The version of the layout of a run's folder, of ``results.json`` and of a saved classifier.
FORMAT = 2
RESULTS, NOTEBOOK = "results.json", "notebook.ipynb"
#: These tell a notebook where to write, and which earlier run its results are going to replace.
OUTPUT_VARIABLE, EARLIER_VARIABLE = "TOPICBOOK_OUTPUT", "TOPICBOOK_REPLACES"
OVERWRITE_VARIABLE = "TOPICBOOK_OVERWRITE"
#: The files that a user is meant to edit. A run reads them, and never discards what they say.
TOPIC_NAMES, TO_LABEL, READING_LIST = "topic-names.csv", "to-label.csv", "reading-list.csv"
EDITABLE = TOPIC_NAMES, TO_LABEL, READING_LIST


def read_results(folder: Path) -> dict[str, Any] | None:
    """Return the record in a run's folder, or ``None`` if the folder holds no run."""
    try:
        results = json.loads((folder / RESULTS).read_text("utf-8"))
        version = results["topicbook_format"]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    if version > FORMAT:
        raise InputError(
            f"{folder} has format {version}, from a newer topicbook. Upgrade to use it."
        )
    return results


def holds_other_files(path: Path) -> bool:
    """Tell whether a path is a file, or a folder with contents that is not a run."""
    return path.is_file() or (read_results(path) is None and bool(_contents(path)))


@contextlib.contextmanager
def replacing(folder: Path, overwrite: bool = False) -> Iterator[Path]:
    """Yield a scratch folder whose files replace the run in ``folder`` if the block succeeds.

    Only files that the earlier run lists as its own are replaced or removed. Unless ``overwrite``
    is set, :func:`check_replaceable` must allow it too.
    """
    with contextlib.ExitStack() as stack:
        with lock(folder):
            if holds_other_files(folder):
                raise InputError(
                    f"{folder} exists and is not a topicbook run. Choose another --out."
                )
            if not remove_abandoned(folder):
                raise InputError(f"Another run is writing to {folder}. Choose another --out.")
            if not folder.exists():
                folder.mkdir(parents=True)
                stack.callback(_remove_if_empty, folder)
            scratch = stack.enter_context(scratch_folder(folder))
        yield scratch
        if not overwrite:  # the user may have edited a table in the meantime
            check_replaceable(folder, read_results(scratch) or {})
        _publish(scratch, folder)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def check_replaceable(folder: Path, new: dict[str, Any]) -> None:
    """Refuse to replace a run of another notebook or corpus, or one whose files were edited."""
    if (old := read_results(folder)) is None:
        return
    if "file_checksums" not in old:
        cause = "holds a run of an earlier version, whose files may have been edited"
    elif any(old.get(key) != new.get(key) for key in ("notebook", "replication", "content")):
        cause = f"holds a run of {old['notebook']} on {', '.join(old['names'])}"
        if (old["notebook"], old["names"]) == (new["notebook"], new["names"]):
            cause += ", but with other texts or labels, or of the other kind of notebook"
    elif edited := [
        name
        for name, written in old["file_checksums"].items()
        if name not in EDITABLE and (folder / name).is_file() and checksum(folder / name) != written
    ]:
        cause = f"holds files that were edited after the run: {', '.join(edited)}"
    else:
        return
    raise InputError(f"{folder} {cause}. Choose another --out, or add --overwrite to replace it.")


def checksum(file: Path) -> str:
    """Return the SHA-256 of a file."""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _publish(scratch: Path, folder: Path) -> None:
    names, ours = _contents(scratch), set((read_results(folder) or {}).get("files", ()))
    if theirs := names & (_contents(folder) - ours):
        raise InputError(
            f"{folder / min(theirs)} was not written by topicbook. Move it, and run again."
        )
    checksums = {name: checksum(scratch / name) for name in sorted(names - {RESULTS})}
    update_results(scratch, files=sorted(names), file_checksums=checksums)
    _keep_edits(folder, ours, (read_results(scratch) or {}).get("carried_over", {}))
    stale = (ours & _contents(folder)) - names
    for name in [RESULTS, *checksums]:
        (scratch / name).replace(folder / name)
    for name in stale:
        (folder / name).unlink()


def _keep_edits(folder: Path, ours: set[str], carried_over: dict[str, str]) -> None:
    """Move aside each editable file, unless the new run has taken over all that it says now."""
    for file in (folder / name for name in ours.intersection(EDITABLE)):
        if file.is_file() and checksum(file) != carried_over.get(file.name):
            spares = (file.with_stem(f"{file.stem}-earlier-{n}") for n in itertools.count(1))
            file.rename(next(spare for spare in spares if not spare.exists()))


def update_results(folder: Path, **fields: Any) -> None:
    """Add fields to the record of a run."""
    write_results(folder, (read_results(folder) or {}) | fields)


def write_results(folder: Path, record: dict[str, Any]) -> None:
    """Write the record of a run, in place of any earlier one."""
    text = json.dumps(record, indent=1, ensure_ascii=False, default=lambda number: number.item())
    (folder / RESULTS).write_text(text + "\n", "utf-8")


def _contents(folder: Path) -> set[str]:
    return {path.name for path in folder.glob("*") if not path.name.startswith(SCRATCH)}


def lock(folder: Path) -> FileLock:
    """Return the lock that is held while a command takes possession of a folder."""
    return FileLock(cache_folder() / "locks" / _token(folder))


def _token(folder: Path) -> str:
    return hashlib.sha256(bytes(folder.resolve())).hexdigest()[:12]


def remember(folder: Path) -> None:
    """List a finished run under "Your runs"."""
    listed = platformdirs.user_data_path("topicbook") / "runs"
    listed.mkdir(parents=True, exist_ok=True)
    (listed / _token(folder)).write_text(str(folder.resolve()), "utf-8")


def remembered() -> dict[str, Path]:
    """Return the listed runs that still exist, by a short name that stays the same."""
    listed = (platformdirs.user_data_path("topicbook") / "runs").glob("*")
    folders = {entry.name: Path(entry.read_text("utf-8")) for entry in sorted(listed)}
    return {name: f for name, f in folders.items() if read_results(f) and (f / NOTEBOOK).exists()}
