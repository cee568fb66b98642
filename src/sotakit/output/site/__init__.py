"""The boards as pages: a `Site` renders any one of them, and `write_site` writes them all."""

from sotakit.output.site.folder import write_site
from sotakit.output.site.pages import EvidenceLink, Page, Site, report_link

__all__ = ["EvidenceLink", "Page", "Site", "report_link", "write_site"]
