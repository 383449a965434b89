"""Makes the embedded sample from the paper workload: python benchmarks/make_sample.py

It holds the commonest GloVe words that WordNet relates, and the words that the docs show.
"""

import gzip
from collections import defaultdict

import numpy as np
import workload

import lear_fast as lf
from lear_fast.data import FOLDER
from lear_fast.lexicon.constraints import RELATIONS

SIZE = 4000
SHOWN = """
terrier corgi poodle beagle spaniel dog canine carnivore mammal vertebrate animal organism
cat feline sparrow eagle bird salmon trout fish laptop computer machine device artifact object
cabriolet sedan car automobile vehicle transport instrumentality rose tulip flower oak tree plant
"""


def main() -> None:
    glove, wordnet = workload.glove(), lf.Constraints.from_wordnet(workload.WORDNET)
    related = {relation: getattr(wordnet, relation) for relation in RELATIONS}
    named = {word for pairs in related.values() for pair in pairs for word in pair}
    common = (word for word in glove if word in named and len(word) > 2 and word.isalpha())
    chosen = set(SHOWN.split())
    while len(chosen) < SIZE:
        chosen.add(next(common))
    words = [word for word in glove if word in chosen]
    np.save(FOLDER / "glove.npy", glove[words].astype(np.float16))
    (FOLDER / "words.txt").write_text("".join(f"{word}\n" for word in words))
    for relation, pairs in related.items():
        lists = defaultdict(list)
        for head, word in sorted(pairs):
            if head != word and {head, word} <= chosen:
                lists[head].append(word)
        text = "".join(" ".join([head, *rest]) + "\n" for head, rest in lists.items())
        (FOLDER / f"{relation}.txt.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
