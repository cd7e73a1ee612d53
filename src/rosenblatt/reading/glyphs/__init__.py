"""Letters and other small pictures: reading them, fitting them to a grid and damaging them."""
