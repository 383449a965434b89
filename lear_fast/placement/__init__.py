"""Where a new term belongs in a taxonomy, which concept a text names, and which edges look wrong.

A taxonomy's texts are read once (corpus). For each question, `parents` or `names` draws up a slate
of candidates, with features from vectors (geometry) and from spelling (keys, mentions). A small
network scores them (ranker). It starts from weights fitted in advance, and learns from this
taxonomy's own leaves or synonyms, hidden a few at a time (lessons, teaching).
"""
