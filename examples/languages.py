"""Is-a questions in other languages, from English WordNet alone.

pip install ".[encode]"
python examples/languages.py WordNet-3.0/dict [--under animal vehicle food tool]
"""

import argparse

import lear_fast as lf

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# German nouns keep their capital, because the encoder reads them better with it.
QUESTIONS = [
    ("Lastwagen", "Fahrzeug"),
    ("cavallo", "animale"),
    ("konj", "životinja"),
    ("Pferd", "animal"),
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("wordnet", help="WordNet's dict folder")
parser.add_argument("--under", nargs="+", help="only the words under these, which is quicker")
args = parser.parse_args()

pairs = lf.Constraints.from_wordnet(args.wordnet).hypernyms
pairs = [pair for pair in pairs if all(word.isalpha() for word in pair)]
if args.under:
    kept = {word for word, above in pairs if above in args.under}.union(args.under)
    pairs = [pair for pair in pairs if kept.issuperset(pair)]
english = lf.encode(sorted({word for pair in pairs for word in pair}), ENCODER)
model = lf.Specialiser(preset="balanced", whiten=True).fit(english, {"hypernyms": pairs})

words = model.transform(lf.encode([word for pair in QUESTIONS for word in pair], ENCODER))
for specific, general in QUESTIONS:
    for x, y in ((specific, general), (general, specific)):
        print(f"{x} is a kind of {y}: {model.probability(words[x], words[y]):.2f}")
    print(f"  above {specific}:", *dict(model.vectors_.hypernyms(words[specific], 5)))
