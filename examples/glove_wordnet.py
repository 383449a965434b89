"""Specialise GloVe with WordNet, and query the result.

python examples/glove_wordnet.py glove.840B.300d.zip WordNet-3.0/dict [--limit 100000]
"""

import argparse

import lear_fast as lf

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("vectors", help="a file of vectors, or a spaCy model")
parser.add_argument("wordnet", help="WordNet's dict folder")
parser.add_argument("--limit", type=int, help="read only the commonest words")
args = parser.parse_args()

vectors = lf.load(args.vectors, limit=args.limit)
wordnet = lf.Constraints.from_wordnet(args.wordnet)
space = lf.specialise(vectors, wordnet, preset="balanced", unseen="carry")
print(space.report)

for word in ("terrier", "laptop", "iphone"):  # WordNet has no "iphone": it was carried
    print(f"{word}: parents", [parent for parent, _ in space.parents(word, 4)])
print(f"a dog is an animal: {space.entailment('dog', 'animal'):.2f}")
print(f"an animal is a dog: {space.entailment('animal', 'dog'):.2f}")
