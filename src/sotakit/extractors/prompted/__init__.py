"""The prompted extractor, in two halves: briefing a paper needs a core, and asking about it needs only patience."""
