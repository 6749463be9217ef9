"""Where to cut a numeric column into intervals."""
