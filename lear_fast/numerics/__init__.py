"""Arrays only: no word and no file. The top-k search and the local weights exist here alone."""
