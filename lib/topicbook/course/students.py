"""Whose work a file is, read from the names that learning platforms give to submissions.

Two files go to one student only if the name, and the platform's id if there is one, both agree.
Where the names cannot tell a second attempt from a second student, the files are kept apart.
"""

import contextlib
import os
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from topicbook.course import lessons

MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_")
BRIGHTSPACE = re.compile(r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>[^-]*\d{4}.*?)(?: - |$)")
BLACKBOARD = re.compile(r"(?P<head>.+_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})")
SAKAI = re.compile(r"(?P<name>[^/]+?) ?\((?P<id>[^()/]+)\)[/_]Submission attachment\(s\)")
TEAMS = re.compile(r"(?:^|/)Submitted files/(?P<name>[^/]+)/(?:.*/Version (?P<version>\d+)/)?")
CANVAS = re.compile(
    r"(?:(?P<name>(?!LATE_)[^\WA-Z]+?)_)??(?P<late>LATE_)?"
    r"(?P<id>\d+|anon_[^\W_]+)_(?P<upload>\d{3,})_"
)
#: What Jupyter, Colab, a browser or a file manager adds to the name of a copy.
COPY = re.compile(r"^Copy of |\s*\(\d{1,2}\)$|-Copy\d+$| - Copy$| copy(?: \d+)?$")
#: A title that names nobody, such as "homework 3 final".
TITLE = re.compile(
    r"(?:(?:assignment|copy|draft|exercises?|final|homework|hw|lesson|my|notebook|resubmission|"
    r"solutions?|solved|submissions?|untitled|v(?=\d)|week|work)[ _-]?\d{0,2}(?:[ _-]+|$))+",
    re.I,
)


@dataclass
class Submission:
    """One file that was handed in, and what its path says of it."""

    file: Path  # relative to the folder of submissions
    name: str
    id: str = ""
    platform: str = ""  # none, for files that were named by hand
    order: str = ""  # sorts a student's attempts by time, if the platform tells that
    download: Path = Path()  # the folder that holds the platform's file or folder
    in_own_folder: bool = False
    lesson: str = ""
    student: str = ""  # the name, with what tells it from others of that name
    doubt: str = ""  # why the teacher should check who this student is
    notes: list[str] = field(default_factory=list)


def read_submission(folder: Path, file: Path) -> Submission:
    """Read the student's name from ``file``, a path under ``folder``.

    >>> found = read_submission(Path("in"), Path("Ada King_71_assignsubmission_file/hw.ipynb"))
    >>> found.name, found.id, found.platform
    ('Ada King', '71', 'Moodle')
    """
    found = _from_platform(folder, file) or _named_by_hand(folder, file)
    found.name = readable(found.name)
    return found


def readable(text: str) -> str:
    """Return a name with its accents in one form, and ? for any byte that is not text."""
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def _from_platform(folder: Path, file: Path) -> Submission | None:
    """Go from the outside in, since what a student called the file may look like anything."""
    if match := SAKAI.search(file.as_posix()):
        return Submission(file, match["name"], match["id"], "Sakai")
    if match := TEAMS.search(f"{folder.resolve().name}/{file.as_posix()}"):
        version = match["version"] or ""
        return Submission(file, match["name"], "", "Teams", version and version.zfill(20))
    for depth, part in enumerate(file.parts):
        download = Path(*file.parts[:depth])
        if match := MOODLE.match(part):
            return Submission(file, match["name"], match["id"], "Moodle", download=download)
        if match := BRIGHTSPACE.match(part):
            order = _brightspace_time(match["time"])
            return Submission(file, match["name"], match["id"], "Brightspace", order)
        if match := BLACKBOARD.match(part):
            name, user = _blackboard_user(folder / download, match)
            return Submission(file, name, user, "Blackboard", match["time"])
        if (match := CANVAS.match(part)) and _is_canvas_upload(folder / download / part, match):
            name, order = match["name"] or match["id"], match["upload"].zfill(20)
            notes = ["handed in late"] if match["late"] else []
            return Submission(file, name, match["id"], "Canvas", order, notes=notes)
    return None


def _brightspace_time(text: str) -> str:
    """Return a time that sorts, or nothing if it is written in another language.

    >>> _brightspace_time("Feb 4, 2026 120 PM")
    '2026-02-04T13:20:00'
    """
    padded = re.sub(r" (\d)[:_]?(\d\d [AP]M)$", r" 0\1\2", " ".join(text.split()))
    for layout in "%b %d, %Y %I%M %p", "%d %B, %Y %I%M %p", "%d %B %Y %H%M":
        with contextlib.suppress(ValueError):
            return datetime.strptime(padded, layout).isoformat()
    return ""


def _blackboard_user(download: Path, match: re.Match[str]) -> tuple[str, str]:
    """Return the name and user name, from the receipt that Blackboard puts beside an attempt.

    Without a receipt there is only TITLE_USER, and either may hold underscores. The title is then
    what all the files of the download start with.
    """
    receipt = download / f"{match[0]}.txt"
    text = receipt.read_text("utf-8-sig", "replace") if receipt.is_file() else ""
    if named := re.match(r"[^:\n]+: *(.+) \((.+)\)", text):
        return named[1], named[2]
    heads = {m["head"] for path in download.iterdir() if (m := BLACKBOARD.match(path.name))}
    title = os.path.commonprefix([head.split("_")[:-1] for head in heads])
    user = "_".join(match["head"].split("_")[max(1, len(title)) :])
    return user, user


def _is_canvas_upload(path: Path, match: re.Match[str]) -> bool:
    """Tell Canvas's numbers from a date or a course code: each upload has a number of its own."""
    if path.is_dir():
        return path.with_name(f"{path.name}.zip").is_file()
    return sum(other.name.startswith(match[0]) for other in path.parent.iterdir()) == 1


def _named_by_hand(folder: Path, file: Path) -> Submission:
    """Take what is left of a path without the lesson's name, titles and the marks of a copy."""
    own = _name_in(_title(file))
    beside = {_name_in(_title(path)) for path in (folder / file.parent).glob("* - *.ipynb*")}
    if " " in own and own in beside and len(beside - {""}) > 1:  # the folder is an assignment's
        return Submission(file, own)
    folders = [name for part in file.parts[:-1] if (name := _name_in(part))]
    if name := "/".join(dict.fromkeys(filter(None, [*folders, own]))):
        return Submission(file, name, in_own_folder=bool(folders) and own in ("", *folders))
    return Submission(file, file.parent.name or _title(file) or file.name)


def _title(file: Path) -> str:
    """Return a file's name without its type and the marks of a copy."""
    stem, n_found = re.subn(r"\.ipynb(\.\w+$)?", "", file.name, flags=re.I)
    return COPY.sub("", stem if n_found else file.stem)


def _name_in(text: str) -> str:
    """Return the name in a file's title. Google Classroom joins the two with " - ".

    >>> [_name_in(t) for t in ("03-lda - Ada King", "Ada King - topics", "ada_03-lda_final")]
    ['Ada King', 'Ada King', 'ada']
    """
    pieces = re.split("|".join([" - ", *lessons.lesson_names()]), text, flags=re.I)
    pieces = [p for piece in pieces if (p := piece.strip(" _-.")) and not TITLE.fullmatch(p)]
    names = [p for p in pieces if not (p[0].islower() or p.split()[-1][0].islower())]
    return names[0] if len(names) == 1 and " " in names[0] else " ".join(pieces)


def tell_apart(submissions: list[Submission]) -> None:
    """Set each submission's ``student``, so that no two students share one."""
    by_name = defaultdict(list)
    for submission in submissions:
        by_name[submission.name].append(submission)
    for name, same_name in by_name.items():
        if any(other.startswith(f"{name}/") for other in by_name):  # a folder of several students
            for submission in same_name:
                submission.in_own_folder = False
        marks = _distinguishing_marks(same_name)
        for submission, mark in zip(same_name, marks, strict=True):
            submission.student = f"{name} [{mark}]" if mark and len(set(marks)) > 1 else name
            if len(set(marks)) > 1:
                submission.doubt = "another row has this name"


def _distinguishing_marks(same_name: list[Submission]) -> list[str]:
    """Return, for files under one name, a text that is equal only for one student's files."""
    ids = {submission.id for submission in same_name}
    if len(ids) > 1 and _is_one_moodle_student(same_name):
        for submission in same_name:
            submission.doubt = "matched across Moodle assignments by name alone"
        return [""] * len(same_name)
    loose = [s for s in same_name if not s.platform and not s.in_own_folder]
    unnumbered = [s.lesson for s in same_name if not s.id]
    return [
        readable(s.file.as_posix()) if s in loose and unnumbered.count(s.lesson) > 1 else s.id
        for s in same_name
    ]


def _is_one_moodle_student(same_name: list[Submission]) -> bool:
    """Moodle numbers a student anew for each assignment. Two numbers in one are two students."""
    if any(s.platform != "Moodle" or s.name == "Participant" for s in same_name):
        return False
    return not any(
        a.id != b.id and (a.download == b.download or a.lesson == b.lesson != "")
        for a in same_name
        for b in same_name
    )
