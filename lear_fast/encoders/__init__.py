"""Text encoders: sentence models, word vectors and functions, behind one interface."""
