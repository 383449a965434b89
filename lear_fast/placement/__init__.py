"""Place new terms in a taxonomy, match texts to its concepts, and audit its edges."""
