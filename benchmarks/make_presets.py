"""Fits the rankers that `Placer.match` starts from, and that small taxonomies keep.

    python benchmarks/make_presets.py [--cache FOLDER]

writes lear_fast/placement/presets_match.npz. It needs the paper workload and the sets of
placing_sets.py and matching_sets.py. It sees none of their test questions, and nothing of IAB or
the cancer ontology. Run it again whenever a feature changes.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import matching_sets as texts
import numpy as np
import placing_sets as sets
import workload
from matching_sets import Labelled, Pairs
from sklearn.feature_extraction.text import HashingVectorizer
from text_cache import FOLDER, MINILM, CachedEncoder

import lear_fast as lf
from lear_fast.encoders.encoder import Encoder
from lear_fast.io import archive
from lear_fast.placement import training
from lear_fast.placement.corpus import Corpus
from lear_fast.placement.features import FEATURES, TOPIC_FEATURES
from lear_fast.placement.inputs import as_examples
from lear_fast.placement.model import Runtime, encode_corpus
from lear_fast.placement.ranker import Ranker, RankingDataset
from lear_fast.placement.sparse import SparseScores
from lear_fast.placement.tasks.match import featurizer_factory
from lear_fast.support.threads import serial_blas

UNITS, EPOCHS, RATE, DECAY = 48, 10, 0.006, 2e-3
# The sources have too few negations and numbers to learn their effect on the logit from nothing.
OFFSETS = {"qualifiers.conflict": -4.0, "qualifiers.shared": 3.0}
# The inverse temperature and shift of the gate. With the fitted odds alone, the probabilities tell
# off-topic texts from ambiguous ones less well than a plain cosine does.
GATE_STRICTNESS = 1.3, 2.2
SAMPLES = 16  # small taxonomies cut from each source
OFF_TOPIC = 4  # there is one text from another field for this many questions
Random = np.random.Generator


class Source(NamedTuple):
    data: Labelled
    field: str
    questions: int  # from the whole taxonomy
    are_names: bool = False  # whether a taxonomy might list such texts as synonyms
    leaves_only: bool = False  # whether the coders had to choose a leaf


class Episode(NamedTuple):
    tree: lf.Taxonomy
    examples: Pairs
    asked: Pairs
    encoder: int  # its position in `all_encoders`


def sources() -> dict[str, Source]:
    food, google, mesh = (sets.placing(n, "validation").tree for n in ("Food", "Google", "MeSH"))
    hpo, shopify = sets.matching("HPO", "validation").tree, texts.shopify("validation")
    few, names = shopify.texts[::12], texts.some_names(hpo, 1000)
    sparse = texts.with_synonyms(sets.bare(hpo), [(t, id) for t, id in names if t != hpo[id].label])
    return {
        "Food": Source(texts.leaves(food), "goods", 1500, are_names=True),
        "Google": Source(texts.leaves(google), "goods", 1500, are_names=True),
        "shortened": Source(texts.synonyms(sets.shortened(google)), "goods", 1500, are_names=True),
        "HPO": Source(texts.synonyms(hpo), "health", 3500, are_names=True),
        "HPO, variants": Source(texts.variants(hpo, names), "health", 300),
        "HPO with few synonyms, variants": Source(texts.variants(sparse, names), "health", 1000),
        "Google, variants": Source(
            texts.variants(google, texts.some_names(google, 600)), "goods", 200
        ),
        "Google with few synonyms, variants": Source(
            texts.variants(texts.with_synonyms(shopify.tree, few), few), "goods", 300
        ),
        "definitions": Source(texts.definitions(mesh), "health", 800),
        "Shopify": Source(shopify, "goods", 1500),
        "titles": Source(texts.invented_titles(1500), "goods", 800),
        "vacancies": Source(texts.vacancies("validation"), "jobs", 4000, leaves_only=True),
    }


def episodes(task: str, source: Source, rng: Random) -> Iterator[Episode]:
    """Yield the whole taxonomy and small parts of it, with more or fewer of the texts known."""
    whole, pairs = source.data

    def split(tree: lf.Taxonomy, known: float, most: int, encoder: int) -> Episode:
        inside = [pair for pair in pairs if pair[1] in tree]
        inside = [inside[row] for row in rng.permutation(len(inside))]
        n_unknown = len(inside) - int(known * len(inside))
        if task == "match_examples":
            return Episode(tree, inside[n_unknown:], inside[:n_unknown][:most], encoder)
        if not source.are_names:
            return Episode(tree, [], inside[:most], encoder)
        # As in `fit`, concepts with dozens of synonyms are not asked about more often.
        one_each = list({id: (text, id) for text, id in inside}.values())
        asked = [one_each[row] for row in rng.permutation(len(one_each))][:n_unknown][:most]
        given = sorted(set(inside) - set(asked)) if known else []
        return Episode(texts.with_synonyms(tree, given), [], asked, encoder)

    bare = sets.bare(whole)
    if task == "match":
        yield split(whole, 0.85, source.questions, 0)
        yield split(bare, 0, min(source.questions, 700), 0)
    else:
        yield from (split(whole, known, 400, 0) for known in (0.02, 0.1, 0.3))
        yield from (split(whole, 0.88, 400, 0) for _ in range(max(source.questions // 1000, 1)))
    yield split(whole, 0.9, 200, 1)
    yield split(bare, 0.9, 150, 2)
    named = {id for _, id in pairs}
    tips = [concept for concept in whole.values() if concept.id in named and concept.parents]
    for number in range(SAMPLES if task == "match" else SAMPLES // 2):
        small = sets.sample(whole, tips, np.exp(rng.uniform(np.log(15), np.log(400))), rng)
        known = 0 if task == "match" and number % 2 else 0.75
        encoder = rng.choice(3, p=[0.6, 0.25, 0.15])
        yield split(sets.bare(small) if number % 2 else small, known, 50, encoder)


def read(tree: lf.Taxonomy, encoder: Any, examples: Pairs | None = None) -> Corpus:
    return encode_corpus(tree, as_examples(examples, tree), runtime(encoder))


def runtime(encoder: Any) -> Runtime:
    return Runtime(Encoder(encoder, ""), 1, False)


def questions(
    task: str, episode: Episode, off_topic: list[str], encoder: Any
) -> tuple[RankingDataset, RankingDataset]:
    """Return the candidates of the episode's questions, and those of the `off_topic` texts."""
    corpus = read(episode.tree, encoder, episode.examples)
    featurizer = featurizer_factory(corpus, task == "match_examples")(np.empty(0, int))
    names = [text for text, _ in episode.asked] + off_topic
    queries = corpus.queries(names, [""] * len(names), runtime(encoder).encode)
    answers = SparseScores.from_lists([[corpus.id_rows[id]] for _, id in episode.asked])
    dataset, _ = training.build_dataset(featurizer, queries, answers, FEATURES[task])
    is_asked, readable = np.arange(len(names)) < len(episode.asked), queries.has_name()
    return dataset.take(readable & is_asked), dataset.take(readable & ~is_asked)


def gather(
    task: str, name: str, known: dict[str, Source], encoders: list[Any]
) -> Iterator[tuple[RankingDataset, RankingDataset]]:
    """Yield the result of `questions` for each episode of one source."""
    rng, source = np.random.default_rng(0), known[name]
    if task == "match_examples" and name.endswith("variants"):
        return  # nobody would label such texts
    others = [other.data.texts for other in known.values() if other.field != source.field]
    others.append(texts.definitions(sets.placing("Verb", "validation").tree).texts)  # plain prose
    for episode in episodes(task, source, rng):
        if episode.asked:
            count = len(episode.asked) // OFF_TOPIC
            chosen = (others[row] for row in rng.integers(len(others), size=count))
            off_topic = [pairs[rng.integers(len(pairs))][0] for pairs in chosen]
            asked, unrelated = questions(task, episode, off_topic, encoders[episode.encoder])
            if source.leaves_only:  # or the preset would avoid the categories of every taxonomy
                is_leaf = asked.features[..., FEATURES[task].index("shape.children")] == 0
                asked = asked._replace(present=asked.present & (is_leaf | asked.correct))
            yield asked, unrelated


def all_encoders(cache: str) -> list[Any]:
    """A sentence model, word vectors, and mere letters: users bring all three."""
    letters = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 4), n_features=256)
    return [CachedEncoder(MINILM, cache), workload.glove(), letters.transform]


def fit(names: Sequence[str], dataset: RankingDataset, units: int, epochs: int) -> Ranker:
    """Fit a ranker. The features in OFFSETS keep that effect, and are zeroed in `dataset`."""
    rng, fixed = np.random.default_rng(0), {n: v for n, v in OFFSETS.items() if n in names}
    is_fixed = np.isin(names, list(fixed))
    offsets = dataset.features @ np.array([fixed.get(name, 0) for name in names], np.float32)
    dataset.features[..., is_fixed] = 0
    order = np.hstack([rng.permutation(len(dataset.correct)) for _ in range(epochs)])
    ranker = Ranker.initialise(names, dataset, units, rng)
    ranker = ranker.fine_tune(dataset, order, RATE, 0, DECAY, offsets)
    weight, scale = ranker.hidden_weight * ~is_fixed[:, None], np.where(is_fixed, 1, ranker.scale)
    ranker = replace(ranker, hidden_weight=weight, scale=scale)
    for name, value in fixed.items():
        ranker = ranker.shifted(value, name)
    return ranker


def fit_gate(on_topic: RankingDataset, off_topic: RankingDataset) -> Ranker:
    columns = [FEATURES["match"].index(name) for name in TOPIC_FEATURES]
    features = np.concatenate([part.features[:, :1, columns] for part in (on_topic, off_topic)])
    correct = (np.arange(len(features)) < len(on_topic.correct))[:, None]
    gate = fit(TOPIC_FEATURES, RankingDataset(features, np.ones_like(correct), correct), 12, 6)
    return gate.calibrated(*GATE_STRICTNESS)


def fit_presets(gathered: dict[str, list[tuple[RankingDataset, RankingDataset]]]) -> dict[str, Any]:
    """Return the presets' state, given each task's results of `questions`."""
    rankers = {
        task: fit(FEATURES[task], RankingDataset.concatenate([*chain(*parts)]), UNITS, EPOCHS)
        for task, parts in gathered.items()
    }
    sides = zip(*gathered["match"], strict=True)
    rankers["gate"] = fit_gate(*map(RankingDataset.concatenate, sides))
    return {name: ranker.to_state() for name, ranker in rankers.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--cache", default=FOLDER, metavar="FOLDER")
    encoders = all_encoders(parser.parse_args().cache)
    sets.expect_warnings()
    known = sources()
    with serial_blas():
        gathered = {
            task: [part for name in known for part in gather(task, name, known, encoders)]
            for task in ("match", "match_examples")
        }
        archive.write(training.presets_path("match"), "presets", fit_presets(gathered))


if __name__ == "__main__":
    main()
