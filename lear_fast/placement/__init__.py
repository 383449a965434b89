"""A retrieve-and-rerank model for maintaining a taxonomy.

For each query, the retriever collects up to 48 candidate concepts, a featurizer describes each
candidate, and a small neural network ranks them. The network starts from preset weights and is
fine-tuned on parts of the user's taxonomy, which are held out a few at a time.

From the bottom up:

- `sparse`, `dense`, `tokens`, `tfidf`: sparse scores, vector search and text analysis.
- `corpus`: a taxonomy's texts, vectors and edges, as arrays.
- `retrieval`: finds the candidates.
- `features`: lists every feature by name, and computes them.
- `ranker`, `training`, `baselines`, `report`: the network, its fitting, and its held-out accuracy.
- `model`, `predict`: the fitted state, and the step from probabilities to suggestions.
- `tasks`: the training questions and the prediction of each task.
- `placer`, `inputs`, `answers`: the public class, its argument checks and its results.
"""
