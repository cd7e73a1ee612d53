"""Typed columns become numbers. `transform.py` says what each transform's file holds."""
