"""The scores that the docs promise beyond the paper's, on the whole workload."""

import lear_fast as lf


def shortfalls(space, targets, folder):
    results = lf.evaluate(space, list(targets), data_dir=folder)
    return {name: r.score for name, r in results.items() if not r.score >= targets[name]}


def test_the_balanced_preset(workload):
    space = lf.specialise(workload.glove(), workload.constraints(), preset="balanced")
    targets = {"hyperlex": 0.71, "hyperlex-nouns": 0.72, "bless": 0.96, "wbless": 0.90}
    targets |= {"simlex": 0.71, "simverb": 0.68, "men": 0.75}
    assert shortfalls(space, targets, workload.FOLDER) == {}


def test_the_disjoint_setting(workload):
    glove, hidden = workload.glove(), workload.held_out_words()
    model = lf.Specialiser().fit(glove, workload.constraints().without(hidden))
    space = model.transform({word: glove[word] for word in glove if word in hidden})
    targets = {"hyperlex": 0.52, "bless": 0.93, "wbless": 0.80, "simlex": 0.52, "simverb": 0.44}
    assert shortfalls(space, targets, workload.FOLDER) == {}
