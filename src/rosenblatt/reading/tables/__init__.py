"""Tables: how they are read, what their columns hold, and how those become features."""
