"""Papers named by their arXiv ids. Nothing here is reached from any other input."""
