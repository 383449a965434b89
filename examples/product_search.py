"""Index product titles with faiss, and retrieve all kinds of a category.

python examples/product_search.py taxonomy.txt [--titles FILE] [--kinds Beverages Tools]

The default titles and kinds suit Google's product taxonomy.
"""

import argparse
from pathlib import Path

import faiss

import lear_fast as lf

TITLES = [
    "Organic oat milk, 1 litre",
    "Sencha green tea, 50 bags",
    "Sparkling lemonade, 6 cans",
    "Dark roast espresso beans",
    "Cordless hammer drill, 18 V",
    "Adjustable wrench set",
    "Japanese pull saw",
    "Waterproof hiking jacket",
    "Women's linen summer dress",
    "Merino wool socks, 3 pairs",
    "Stainless steel tea kettle",
    "Noise-cancelling headphones",
    "Chew toy for puppies",
    "Oak bedside table",
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("taxonomy")
parser.add_argument("--titles", type=Path, help="a file with one on each line")
parser.add_argument("--kinds", nargs="+", default=["Beverages", "Tools", "Clothing"])
parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
args = parser.parse_args()
titles = args.titles.read_text("utf-8").splitlines() if args.titles else TITLES

model = lf.HierarchyEncoder(args.encoder).fit(lf.Taxonomy.load(args.taxonomy))
print(model.report_)

products = lf.Vectors(titles, model.encode(titles))
rows = products.index_vectors()
index = faiss.IndexHNSWFlat(rows.shape[1], 32, faiss.METRIC_INNER_PRODUCT)
index.add(rows)
index.hnsw.efSearch = 256

# The index ranks the products, and the probability says where to stop.
_, found = index.search(products.index_queries(model.encode(args.kinds), kind="hyponyms"), 100)
for kind, answer in zip(args.kinds, found, strict=True):
    candidates = [products.words[row] for row in answer if row >= 0]
    print(f"All kinds of {kind}:")
    for title, probability in zip(candidates, model.probability(candidates, kind), strict=True):
        if probability > 0.25:
            print(f"  {probability:.2f}  {title}")
