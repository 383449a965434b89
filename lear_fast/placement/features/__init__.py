"""Every feature that a ranker reads, by name.

A saved ranker stores the names of its features, so a name keeps its meaning in every release. To
add a feature, give it a new name, list it here, compute it in the task's featurizer, and run
benchmarks/make_presets.py.

A candidate's *group* is its children for `place`, and its names for `match`. "gloss" in a name
means definition. The suffixes say where a value is read:

- `_own`: at the candidate itself, rather than at its group.
- `_above`, `_below`, `_beside`: at its first parent, its children, or its siblings.
- `_gap`: the best candidate's value minus this candidate's.
"""

# fmt: off
_SHARED = (
    # Embedding: the nearest entries' votes for their groups, by a softmax of the cosine.
    "votes.sharp", "votes.broad", "votes.broad_above", "votes.broad_below",
    # Embedding: the number and the share of the group's members that are among those entries.
    "votes.present", "votes.share_present",
    # Embedding: votes by the barycenter weights of the nearest entries, or of the centroids.
    "weights.plain", "weights.entries", "weights.entries_above", "weights.entries_below",
    "weights.centroids", "weights.centroids_above", "weights.centroids_below",
    # Embedding: the group's centroid, and how tight the group is.
    "centroids.votes", "centroids.cosine", "centroids.cosine_gap", "centroids.above",
    "centroids.cohesion",
    # Embedding: whitened cosines to the candidate and to the closest member of its group.
    "cosines.own", "cosines.own_gap", "cosines.closest", "cosines.closest_gap",
    # Embedding: the cosines of the query's 1st, 5th and 100th neighbours.
    "cosines.first", "cosines.fifth", "cosines.last",
    # Embedding: unwhitened cosines to the label and the definition, and whether there is one.
    "plain.name_name", "plain.name_name_gap", "plain.name_gloss", "plain.name_gloss_gap",
    "cosines.defined",
    # Lexical: TF-IDF of character trigrams, words, suffixes and prefixes, against the group.
    "letters.share", "letters.centroid", "letters.closest", "letters.closest_gap",
    "words.share", "words.centroid", "words.closest", "words.closest_gap",
    "ending.share", "ending.centroid", "ending.closest", "ending.closest_gap",
    "beginning.share", "beginning.centroid", "beginning.closest", "beginning.closest_gap",
    # Lexical: the same against the candidate's label.
    "letters.own", "letters.own_gap", "letters.own_above",
    "words.own", "words.own_gap", "words.own_above",
    # Structure: the sizes of the group, the query and the taxonomy.
    "shape.members", "shape.words", "shape.size",
)

_PLACE = (
    # Embedding: further votes.
    "votes.sharp_above", "votes.sharp_below", "votes.sharp_own", "votes.sharp_own_above",
    "votes.broad_own", "votes.broad_own_above", "weights.entries_own", "weights.entries_own_above",
    "centroids.votes_above", "centroids.votes_below",
    # Embedding: cosines to the candidate's parent, and from two predictions of the term's parent.
    "cosines.above", "carried.up", "carried.up_gap", "carried.moved", "carried.moved_gap",
    # Lexical: suffixes and prefixes against the candidate's label.
    "ending.own", "ending.own_gap", "ending.own_above",
    "beginning.own", "beginning.own_gap", "beginning.own_above",
    # Lexical: where the term mentions the candidate (mentions.py).
    "in_name.any", "in_name.early", "in_name.late", "in_name.whole", "in_name.long",
    "in_name.sense", "in_name.alone", "in_name.first", "in_name.first_above", "in_name.first_below",
    "in_name.cover", "in_name.cover_above", "in_name.cover_below",
    # Lexical: how much of the label the term's words explain (substitutions.py).
    "rewording.same", "rewording.same_gap", "rewording.explained", "rewording.explained_gap",
    "rewording.surprise", "rewording.surprise_gap", "rewording.missing", "rewording.missing_gap",
    "rewording.term", "rewording.term_gap", "rewording.dropped", "rewording.dropped_gap",
    # Structure: the candidate's level, the share of leaves among its children, its label's length.
    "shape.leaf", "shape.root", "shape.depth", "shape.lower", "shape.off_level", "shape.twigs",
    "shape.branching", "shape.own_words",
)

_DEFINITIONS = (
    # Embedding: unwhitened cosines from the term's definition.
    "plain.gloss_name", "plain.gloss_name_gap", "plain.gloss_gloss", "plain.gloss_gloss_gap",
    # Lexical: TF-IDF of the definition's words and of its opening, against definitions and labels.
    "gloss.share", "gloss.centroid", "gloss.closest", "gloss.closest_gap",
    "gloss.own", "gloss.own_gap", "gloss.own_above",
    "gloss.name", "gloss.name_gap", "gloss.name_above",
    "opening.share", "opening.centroid", "opening.closest", "opening.closest_gap",
    "opening.own", "opening.own_gap", "opening.own_above",
    "opening.name", "opening.name_gap", "opening.name_above",
    # Lexical: where the definition mentions the candidate.
    "in_gloss.any", "in_gloss.early", "in_gloss.late", "in_gloss.whole", "in_gloss.long",
    "in_gloss.sense", "in_gloss.alone", "in_gloss.first", "in_gloss.first_above",
    "in_gloss.first_below", "in_gloss.cover", "in_gloss.cover_above", "in_gloss.cover_below",
)

_MATCH = (
    # Embedding: votes for the candidate's siblings.
    "votes.broad_beside", "weights.entries_beside", "weights.centroids_beside",
    # Structure: the label's length against the text's, the children, and the names per concept.
    "shape.longer", "shape.unlike", "shape.children", "shape.synonyms",
    # Embedding: unwhitened cosines to the candidate's closest name, and from its label to the mean.
    "plain.closest", "plain.closest_gap", "plain.centre",
    # Lexical: how much of the best name, and of the label, the text contains.
    "words.covered", "words.covered_gap", "words.covered_own",
    # Whether the text is on topic: its unwhitened cosines to the nearest entry, the nearest ten and
    # the mean of all, and the share of its words that any entry has.
    "topic.first", "topic.ten", "topic.centre", "topic.words",
)

# Lexical: negations and numbers (qualifiers.py).
_QUALIFIERS = ("qualifiers.conflict", "qualifiers.shared")

# With enough examples, `match` has a second index, of the labels and the examples.
_EXAMPLES = (
    *(f"examples.{name}" for name in _SHARED + _MATCH),
    # The number of examples of the candidate, and of its family.
    "examples.frequency", "examples.family",
)

# The features of the first stage of placing that the second stage reads too.
PASSED_ON = (
    "cosines.own", "cosines.own_gap", "cosines.above", "cosines.closest", "cosines.first",
    "centroids.cosine", "centroids.above", "carried.moved_gap", "carried.up",
    "votes.sharp", "votes.sharp_above", "votes.sharp_own", "votes.broad_above",
    "votes.broad_own", "votes.broad_own_above", "weights.entries", "weights.entries_own",
    "letters.own", "letters.own_above", "words.own_above", "ending.own", "ending.closest",
    "in_name.late", "in_name.alone", "rewording.explained", "rewording.dropped",
    "shape.members", "shape.lower",
)

# The second stage of placing jointly (joint.py). A candidate is a concept or another new term.
_JOINT = (
    # The kind of candidate, its first-stage log probability, and the term's best at each level.
    "joint.is_existing", "joint.is_leaf", "joint.is_voted", "joint.logit", "joint.level_gap",
    "joint.best_leaf", "joint.best_inner", "joint.best_none",
    # Embedding: centred cosines with and without definitions, and whether the term has one.
    "joint.cosine", "joint.cosine_gap", "joint.name_cosine", "joint.name_cosine_gap",
    "joint.gloss_cosine", "joint.gloss_cosine_gap", "joint.defined",
    # Embedding: how close the candidate and the term are to the term's neighbours and best concept.
    "joint.to_siblings", "joint.own_to_siblings", "joint.to_best", "joint.own_to_best",
    "joint.to_siblings_gap",
    # Lexical: shared words, the names' lengths, and how typical their last words are of parents.
    "joint.covered", "joint.covered_gap", "joint.covers", "joint.same_head", "joint.words",
    "joint.longer", "joint.parent_odds", "joint.own_parent_odds", "joint.covers_gap",
    "joint.missing", "joint.extra", "joint.opening_covered", "joint.opening_covered_gap",
    # Lexical: the head (last) and first words, the terms with that head, and lists such as "A & B".
    "joint.has_head", "joint.has_first", "joint.head_inside", "joint.head_count",
    "joint.own_head_count", "joint.is_list", "joint.own_is_list", "joint.same_tail",
    "joint.head_idf", "joint.own_head_idf", "joint.modifiers_covered",
    # Lexical: mentions of the candidate by the term, by all terms, and of the term by it.
    "joint.in_name.early", "joint.in_name.first", "joint.in_name.cover", "joint.in_name.late",
    "joint.in_name.count", "joint.in_name.reverse",
    "joint.in_gloss.early", "joint.in_gloss.early_gap", "joint.in_gloss.first",
    "joint.in_gloss.cover", "joint.in_gloss.late", "joint.in_gloss.count", "joint.in_gloss.reverse",
    # Structure: the neighbouring terms' votes for a concept; where the first stage put a new term.
    "joint.votes_sharp", "joint.votes_broad",
    "joint.same_leaf", "joint.same_inner", "joint.their_leaf", "joint.their_inner",
)

# The third stage (families.py) also reads where the second stage put the other terms.
_FAMILIES = (
    # The second stage's log probability, and how many other terms chose the candidate or the term.
    "family.log", "family.log_gap", "family.size", "family.own_size",
    # The whole batch's shares of terms under leaves and under each other, and its families' size.
    "family.batch_leaf", "family.batch_new", "family.batch_size",
    # The neighbouring terms' support for the candidate, weighted by five kinds of similarity.
    "family.broad", "family.broad_best", "family.broad_share",
    "family.sharp", "family.sharp_best", "family.sharp_share",
    "family.words", "family.words_best", "family.words_share",
    "family.head", "family.head_best", "family.head_share",
    "family.first", "family.first_best", "family.first_share",
    # Their support for the candidate's parent, children and siblings.
    "family.above", "family.below", "family.beside",
    # For another term: whether it goes under this one or with it. For a concept: whether the
    # term's likely parents or children in the batch go there.
    "family.reverse", "family.shared", "family.through_parent", "family.through_children",
)

# Aligning (align.py). The query is a concept of another taxonomy, the source.
_ALIGN = (
    # Names (names.py): whitened and plain cosines, equal names, and the numbers of names.
    "names.cosine", "names.cosine_gap", "names.mean_cosine", "names.plain_cosine", "names.equal",
    "names.same_stems", "names.same_labels", "names.n_same", "names.homonyms",
    "names.source_count", "names.target_count", "names.source_label", "names.target_label",
    # Names: the mean of three similarities, and the lead over the candidate's other sources.
    "names.score", "names.score_gap", "names.lead",
    # Lexical (wording.py): the trigrams of the closest two names, and each one's share of words.
    "letters.cosine", "letters.cosine_gap", "words.same_ending",
    "words.source_shared", "words.source_explained", "words.source_unexplained",
    "words.source_extra", "words.source_index", "words.source_length",
    "words.target_shared", "words.target_explained", "words.target_unexplained",
    "words.target_extra", "words.target_index", "words.target_length",
    # Lexical (contrasts.py): whether the words that differ tell other concepts apart.
    "words.contrast", "words.recurrence", "words.source_distinctive", "words.target_distinctive",
    # Embedding: the nearest targets' votes, and plain cosines with definitions.
    "votes.own", "votes.below", "votes.beside",
    "definitions.both", "definitions.cosine", "definitions.cosine_gap",
    "definitions.source", "definitions.target",
    # Paths: cosines between labels and ancestors, and each label's words in the other's path.
    "paths.label_label", "paths.label_above", "paths.above_label", "paths.above_above",
    "paths.cosine", "paths.cosine_gap", "paths.source_words", "paths.target_words",
    # Paths: the same cosines with the centroid of either concept's children.
    "paths.label_below", "paths.label_below_gap", "paths.below_label", "paths.below_below",
    "paths.above_below", "paths.below_above",
    # Structure (relatives.py): where the previous round put the source's relatives.
    "parents.best", "parents.exact", "parents.above", "parents.far_above",
    "ancestors.exact", "ancestors.shared", "ancestors.matched", "ancestors.too_general",
    "ancestors.nearest", "ancestors.nearest_above", "ancestors.nearest_far_above",
    "children.best", "children.exact", "children.under", "children.beside", "children.matched",
    "descendants.exact", "descendants.under", "siblings.under", "siblings.beside",
    "siblings.matched",
    # Structure: other sources' claims on the candidate and its relatives.
    "rivals.exact", "rivals.best", "rivals.children", "rivals.siblings",
    # Structure: the two concepts' levels, and how alike the taxonomies are as a whole.
    "shape.source_root", "shape.target_root", "shape.source_children", "shape.target_children",
    "overall.sources_matched", "overall.targets_matched", "overall.edges_kept", "overall.renamed",
    "overall.shared_words", "overall.cosine",
)

# Those of match's features that its topic gate reads. Each has one value for all the candidates.
TOPIC_FEATURES = (
    "topic.first", "topic.ten", "topic.centre", "cosines.first", "cosines.fifth", "cosines.last",
    "shape.size", "shape.words",
)
# fmt: on

FEATURES: dict[str, tuple[str, ...]] = {
    "place": tuple(sorted(_SHARED + _PLACE)),
    "place_defined": tuple(sorted(_SHARED + _PLACE + _DEFINITIONS)),
    "joint": tuple(sorted(_JOINT + PASSED_ON)),
    "joint_defined": tuple(sorted(_JOINT + PASSED_ON)),
    "families": tuple(sorted(_JOINT + PASSED_ON + _FAMILIES)),
    "families_defined": tuple(sorted(_JOINT + PASSED_ON + _FAMILIES)),
    "align": tuple(sorted(_ALIGN)),
    "match": tuple(sorted(_SHARED + _MATCH + _QUALIFIERS)),
    "match_examples": tuple(sorted(_SHARED + _MATCH + _QUALIFIERS + _EXAMPLES)),
}
