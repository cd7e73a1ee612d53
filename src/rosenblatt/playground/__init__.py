"""The playground: a page that only draws, and a server that asks the library for the rest."""
