"""Add new terms to a taxonomy: accept the confident placements, and list the rest for review.

pip install ".[onnx]"
python examples/grow_taxonomy.py
"""

import argparse

import lear_fast as lf
from lear_fast.data import FOLDER

TERMS = ["Sourdough bread", "Greek yogurt", "Wheat beer", "Mackerel", "Smoked mackerel", "Kombucha"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--taxonomy", default=FOLDER / "groceries.csv")
parser.add_argument("--terms", nargs="+", default=TERMS)
parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
parser.add_argument("--accept", type=float, default=0.8, help="the least probability to accept")
args = parser.parse_args()

placer = lf.Placer(args.encoder).fit(lf.Taxonomy.load(args.taxonomy))
print(placer.report, end="\n\n")

# Placed jointly, one new term may go under another.
for term, found in zip(args.terms, placer.place(args.terms, k=1, jointly=True), strict=True):
    for best in found:
        note = " (new)" if best.is_new else ""
        print(f"{best.probability:.2f}  {term}: {' > '.join(best.path)}{note}")

review = lf.Review.place(placer, args.terms, jointly=True)
grown = review.update(accept=args.accept)
print("\nadded:", ", ".join(grown[id].label for id in grown if id not in placer.taxonomy))
print("left for review:", ", ".join(term for term in args.terms if not grown.find(term)))

placer.fit(grown)  # only the texts that it has not stored are encoded
print(placer)
