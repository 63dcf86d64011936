"""Limits of size. They lie above what people bring, and anything beyond is refused at once."""

from topicbook.errors import InputError

MAX_DOCUMENTS = 5_000_000
MAX_CHARACTERS = 10_000_000  # in one text
MAX_TOPICS = 1_000
MAX_BYTES = 4_000_000_000  # in a file, or in the text files of a folder


def check_limit(count: int, limit: int, what: str, remedy: str = "Use a sample.") -> None:
    """Refuse ``count`` of ``what`` if it is above ``limit``."""
    if count > limit:
        raise too_many(count, limit, what, remedy)


def too_many(count: int, limit: int, what: str, remedy: str = "Use a sample.") -> InputError:
    """Return the error for a ``count`` that is above its limit."""
    return InputError(f"Found {count:,} {what}; the limit is {limit:,}. {remedy}")
