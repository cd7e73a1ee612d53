"""Learning from a stream: each row once, in order, while the rule behind it may change."""
