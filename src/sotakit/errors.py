"""The errors that sotakit raises on purpose. Each message names the file, the cause and the next step."""


class SotakitError(Exception):
    """Something that the user can put right."""


class PaperFailure(SotakitError):
    """One paper cannot be answered. In a run it fails alone."""


class UnreadablePaper(PaperFailure):
    """One paper cannot be read."""
