"""Training the table labeller."""
