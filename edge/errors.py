"""The failures that a user can mend."""


class PhonotomeError(Exception):
    """Bad input or a bad request. The message names the file or value and the cause."""
