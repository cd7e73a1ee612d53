"""Typed columns become numbers. Each file but a few is one transform."""
