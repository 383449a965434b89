"""LEAR for any text: a small network that maps an encoder's vectors to an is-a space."""
