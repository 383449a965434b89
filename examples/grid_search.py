"""Choose a Specialiser's options by cross-validation, with scikit-learn's GridSearchCV.

pip install pandas
python examples/grid_search.py

Each fold holds out some words with their pairs. `Specialiser.score` carries those words, and
measures how well their hypernyms are retrieved.
"""

import pandas as pd
from sklearn.model_selection import GridSearchCV, KFold

import lear_fast as lf
from lear_fast import data

vectors, constraints = data.sample()

# scikit-learn splits X and y by row, so y has one dict of constraints for each word.
X = pd.DataFrame(vectors.matrix, index=vectors.words)
y = {word: {"hypernyms": [], "synonyms": []} for word in vectors}
for relation in ("hypernyms", "synonyms"):
    for word, other in getattr(constraints, relation):
        y[word][relation].append(other)

grid = {"entailment_weight": [0, 1], "carrying": ["uniform", "hierarchy"]}
folds = KFold(3, shuffle=True, random_state=0)
search = GridSearchCV(lf.Specialiser(epochs=2, progress=False), grid, cv=folds)
search.fit(X, list(y.values()))

results = search.cv_results_
for options, score in zip(results["params"], results["mean_test_score"], strict=True):
    print(f"{score:.3f}  {options}")
print("best:", search.best_estimator_)
