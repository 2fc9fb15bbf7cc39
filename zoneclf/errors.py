"""The errors that zoneclf raises on purpose."""


class ZoneclfError(Exception):
    """A failure with a message for the user. The command exits with status 1."""


class InputError(ZoneclfError):
    """The input or the call is wrong. The command exits with status 2."""
