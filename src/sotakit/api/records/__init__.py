"""What the public functions return. Each is the dict that its command prints with --json."""
