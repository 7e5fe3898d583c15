"""The error that users see."""


class InputError(ValueError):
    """A fault in a config, a table or a data file. It is shown as one message, without a traceback."""
