"""Is-a search in a faiss HNSW index.

python examples/faiss_index.py [space.npz] [--words terrier laptop]
"""

import argparse

import faiss

import lear_fast as lf
from lear_fast import data

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("space", nargs="?", help="specialised vectors; by default, of the sample")
parser.add_argument("--words", nargs="+", default=["terrier", "laptop"])
args = parser.parse_args()
space = lf.load(args.space) if args.space else lf.specialise(*data.sample(), preset="balanced")

rows = space.index_vectors()
index = faiss.IndexHNSWFlat(rows.shape[1], 32, faiss.METRIC_INNER_PRODUCT)
index.add(rows)
index.hnsw.efSearch = 1024

for kind in ("hypernyms", "hyponyms", "parents", "most_similar"):  # one index serves them all
    _, found = index.search(space.index_queries(args.words, kind=kind), 6)
    for word, answer in zip(args.words, found, strict=True):
        others = [space.words[row] for row in answer if row >= 0 and space.words[row] != word]
        print(f"{kind} of {word}:", ", ".join(others[:5]))
