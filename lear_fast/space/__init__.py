"""Words with their vectors, and the questions that they answer."""
