"""The errors that the command line reports without a traceback."""


class InputError(ValueError):
    """A file or an option cannot be used. The message names the cause and the remedy."""


class NotebookError(RuntimeError):
    """A notebook failed. The message names its cell."""
