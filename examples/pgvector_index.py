"""Is-a search in PostgreSQL, with pgvector. Its table is temporary, and goes when the script ends.

python examples/pgvector_index.py "dbname=mine" [space.npz] [--words terrier laptop]
"""

import argparse

import psycopg
from pgvector.psycopg import register_vector

import lear_fast as lf
from lear_fast import data

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("database", help="a connection string")
parser.add_argument("space", nargs="?", help="specialised vectors; by default, of the sample")
parser.add_argument("--words", nargs="+", default=["terrier", "laptop"])
args = parser.parse_args()
space = lf.load(args.space) if args.space else lf.specialise(*data.sample(), preset="balanced")
rows = space.index_vectors()

with psycopg.connect(args.database) as db:
    db.execute("CREATE EXTENSION IF NOT EXISTS vector")
    register_vector(db)
    db.execute(f"CREATE TEMPORARY TABLE words (word text, embedding vector({rows.shape[1]}))")
    with db.cursor().copy("COPY words FROM STDIN WITH (FORMAT BINARY)") as copy:
        copy.set_types(["text", "vector"])
        for entry in zip(space.words, rows, strict=True):
            copy.write_row(entry)
    db.execute("CREATE INDEX ON words USING hnsw (embedding vector_ip_ops) WITH (m = 32)")
    db.execute("SET hnsw.ef_search = 1000")

    # <#> is minus the inner product, so the best come first.
    search = "SELECT word FROM words WHERE word <> %s ORDER BY embedding <#> %s LIMIT 5"
    for kind in ("hypernyms", "hyponyms", "parents", "most_similar"):  # one index serves them all
        queries = space.index_queries(args.words, kind=kind)
        for word, query in zip(args.words, queries, strict=True):
            others = [other for (other,) in db.execute(search, (word, query))]
            print(f"{kind} of {word}:", ", ".join(others))
