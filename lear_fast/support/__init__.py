"""What every layer uses: checks, wording, words, threads, progress and the native loader."""
