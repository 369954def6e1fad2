class Error(Exception):
    """Any failure of semcep. The message names the place and the cause, and may end with a hint."""

    __module__ = "semcep"


class ProgramError(Error):
    """A wrong program. The message is what `semcep check` prints."""

    __module__ = "semcep"


class UsageError(Error):
    """A wrong call or option."""

    __module__ = "semcep"


class DataError(Error):
    """A bad event, a source that has failed, damaged state, or more state than `max_memory` allows."""

    __module__ = "semcep"


class ProgramWarning(UserWarning):
    """What `semcep check` warns of."""

    __module__ = "semcep"
