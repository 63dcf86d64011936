"""A folder of text files, whose subfolders are the classes."""

import collections
import hashlib
import os
import re
from pathlib import Path, PurePath

import pandas as pd

from topicbook import limits
from topicbook.corpus.columns import clean, listing
from topicbook.corpus.decoding import decode
from topicbook.corpus.references import export_kind
from topicbook.corpus.storage import SHARED
from topicbook.corpus.tables import PLAIN
from topicbook.corpus.versions import find_versions
from topicbook.errors import InputError
from topicbook.waits import progress


def read_folder(
    folder: Path, encoding: str | None, labelled: bool, group: str | None, notes: list[str]
) -> tuple[pd.DataFrame, str]:
    """Return a row for each text file, and one checksum of their names and contents."""
    files, left_out = _list_folder(folder)
    limits.check_limit(sum((folder / f).stat().st_size for f in files), limits.MAX_BYTES, "bytes")
    rows, digest, encodings = [], hashlib.sha256(), collections.defaultdict(list)
    for file in progress(files, "Reading the files"):
        data = (folder / file).read_bytes()
        name = os.fsencode(file).decode(errors="replace")
        try:
            text, used = decode(data, encoding)
        except InputError as error:
            if Path(file).suffix:
                raise InputError(f"{name}: {error}") from None
            left_out.append(name)
            continue
        if kind := export_kind(text) or (text.startswith("PT\tAU\t") and "Web of Science"):
            raise InputError(
                f"{name} holds {kind} records, and is not one document. Give the path of that "
                "file. Several exports of one kind can be joined into one file, end to end."
            )
        encodings[used].append(name)
        digest.update(name.encode() + b"\0" + hashlib.sha256(data).digest())
        rows.append((name, text.strip(), name.split("/")[0].strip() if "/" in name else ""))
    if not rows:
        found = f" Found {listing(left_out, 5)}; to read one of these, give its path." * bool(
            left_out
        )
        raise InputError(f"The folder has no text files (.txt, .md or no ending).{found}")
    if left_out:
        notes.append(f"Left out as hidden, linked or not text: {listing(sorted(left_out), 5)}.")
    notes += [
        f"Read as {e}: {listing(found, 5)}." for e, found in encodings.items() if e != "utf-8"
    ]
    frame = pd.DataFrame(rows, columns=["id", "text", "label"], dtype=SHARED)
    frame = frame.astype({"id": "str", "label": "str"})
    if group:
        frame["group"] = _groups_by_pattern(frame["id"].tolist(), group, notes)
    elif group is None and (versions := find_versions(frame)):
        frame["group"] = _groups_of_versions(frame["id"].tolist(), versions, notes)
    subfolders = frame.pop("label")
    if labelled and subfolders.ne("").any():
        frame["label"] = clean("label", subfolders, notes)
        notes.append("Label from the names of the subfolders.")
    return frame, digest.hexdigest()


def _groups_by_pattern(paths: list[str], pattern: str, notes: list[str]) -> pd.Series:
    """Return what the pattern, or its first pair of brackets, finds in each file's name."""
    names = [path.rpartition("/")[2] for path in paths]
    advice = (
        "For a folder, group (--group) is a regular expression that is searched in each file's "
        f"name, such as '^[^_]+' for all before the first _. The names are {listing(names, 3)}."
    )
    try:
        search = re.compile(pattern)
    except re.error as error:
        raise InputError(f"The pattern {pattern!r} is not valid: {error}.\n{advice}") from None
    matches = [search.search(name) for name in names]
    found = [(match and match[1 if search.groups else 0]) or "" for match in matches]
    if not any(found):
        raise InputError(f"The pattern {pattern!r} finds nothing in any name.\n{advice}")
    groups = clean("group", pd.Series(found, dtype="str"), notes)
    notes.append(f"Group from {pattern!r} in the file names: {groups.nunique():,} groups.")
    return groups


def _groups_of_versions(paths: list[str], versions: list[list[int]], notes: list[str]) -> list[str]:
    """Return the path of each file's first version, which is its own if it has no other."""
    first = {row: rows[0] for rows in versions for row in rows}
    notes.append(
        f"Group from the file names: {len(first):,} files are versions of {len(versions):,} texts, "
        f"such as {listing((paths[row] for row in versions[0]), 3)}. Versions stay on one side of "
        "a split. To group them otherwise, set group (--group) to a pattern."
    )
    return [paths[first.get(row, row)] for row in range(len(paths))]


def _is_file(entry: os.DirEntry) -> bool:
    """Only a link needs a look at the disk, and one that leads in a circle is no file."""
    return Path(entry).is_file() if entry.is_symlink() else entry.is_file()


def _list_folder(folder: Path) -> tuple[list[str], list[str]]:
    """Return the relative paths of the text files, in natural order, and of everything else."""
    files, others, pending = [], [], [""]
    while pending:
        inside = pending.pop()
        with os.scandir(folder / inside) as entries:
            for entry in entries:
                hidden = entry.name.startswith((".", "~$", "__MACOSX"))
                # "mail.12" has no real ending
                ending = PurePath(entry.name).suffix.lower().rstrip("0123456789")
                if not hidden and entry.is_dir(follow_symlinks=False):
                    pending.append(f"{inside}{entry.name}/")
                elif not hidden and ending in (*PLAIN, ".") and _is_file(entry):
                    files.append(inside + entry.name)
                else:
                    others.append(inside + entry.name)
    limits.check_limit(len(files), limits.MAX_DOCUMENTS, "files")

    def natural(file: str) -> tuple[list[int | str], str]:
        parts = re.split(r"(\d+)", file.casefold().replace("/", "\0"))
        return [int(part) if n % 2 else part for n, part in enumerate(parts)], file

    return sorted(files, key=natural), others
