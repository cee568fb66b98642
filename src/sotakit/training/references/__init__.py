"""Training the reference tagger."""
