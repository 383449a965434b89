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


def test_the_refined_preset_keeps_relatedness_too(workload):
    least = {"hyperlex": 0.712, "hyperlex-nouns": 0.725, "bless": 0.96, "wbless": 0.9}
    least |= {"simlex": 0.73, "simverb": 0.705, "men": 0.8}
    space = lf.specialise(workload.glove(), workload.constraints(), preset="refined")
    results = lf.evaluate(space, list(least), data_dir=workload.FOLDER)
    assert all(results[name].score >= score for name, score in least.items()), results


def test_the_paper_workload_at_the_defaults(workload):
    space = lf.specialise(workload.glove(), workload.constraints())
    results = lf.evaluate(space, list(LEAST), data_dir=workload.FOLDER)
    assert all(results[name].score >= least for name, least in LEAST.items()), results
