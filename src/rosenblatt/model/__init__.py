"""A trained model: encoding, weights and classes, and the file that holds them."""
