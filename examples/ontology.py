"""Find the parents and ancestors of a new phrase in the Human Phenotype Ontology.

pip install ".[onnx]"
python examples/ontology.py hp.obo "pain in both knees" [--branch "Abnormality of the eye"]
"""

import argparse

import lear_fast as lf

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("obo", help="the ontology")
parser.add_argument("phrase", help="a phrase that need not be in it")
parser.add_argument("--branch", help="use only the terms under this one, which is quicker")
args = parser.parse_args()

pairs = lf.Constraints.from_obo(args.obo).closure().hypernyms
if args.branch:
    branch = {term for term, ancestor in pairs if ancestor == args.branch}
    pairs = [(term, ancestor) for term, ancestor in pairs if term in branch]
terms = sorted({term for pair in pairs for term in pair})

model = lf.Specialiser().fit(lf.encode(terms), {"hypernyms": pairs})

placed = model.transform(lf.encode([args.phrase])[args.phrase])
for search in (model.vectors_.parents, model.vectors_.hypernyms):
    print(search.__name__)
    for term, score in search(placed, 5):
        print(f"  {score:5.2f}  {term}")
