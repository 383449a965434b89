"""What is known of words and concepts: constraints and taxonomies."""
