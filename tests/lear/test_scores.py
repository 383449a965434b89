import lear_fast as lf

# The paper's own for the first three. It had many more synonyms than this workload has.
LEAST = {
    "hyperlex": 0.686,
    "hyperlex-nouns": 0.705,
    "bless": 0.96,
    "wbless": 0.905,
    "bibless": 0.872,
    "simlex": 0.65,
    "simverb": 0.68,
}


def test_the_paper_workload_at_the_defaults(workload):
    space = lf.specialise(workload.glove(), workload.constraints())
    results = lf.evaluate(space, list(LEAST), data_dir=workload.FOLDER)
    assert all(results[name].score >= least for name, least in LEAST.items()), results
