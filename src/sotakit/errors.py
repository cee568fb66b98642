"""The errors that sotakit raises on purpose. Each message names the file, the cause and the next step."""


class SotakitError(Exception):
    """Something that the user can put right."""


class UnreadablePaper(SotakitError):
    """One paper cannot be read. In a run it fails alone."""
