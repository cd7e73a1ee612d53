"""From files and frames to rows of numbers."""
