"""A trace for a terminal, a handout, a spreadsheet or a program."""
