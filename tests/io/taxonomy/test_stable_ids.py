"""The header decides the layout, so a new row never changes another row's id."""

import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lear_fast as lf

# So few names that they recur in other rows and columns.
NAME = st.sampled_from(["Men", "Women", "Shoes", "Bags", "Straps", "Other", "7", "Milk/Cream"])
PATH = st.lists(NAME.filter(lambda name: "/" not in name), min_size=1, max_size=3)


def load(path, header, rows):
    path.write_text("".join(f"{line}\n" for line in [header, *rows]))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return lf.Taxonomy.load(path)


def assert_ids_stay(path, header, rows, new, place):
    before = load(path, header, rows)
    after = load(path, header, [*rows[:place], new, *rows[place:]])
    assert {(c.id, c.label) for c in before.values()} <= {(c.id, c.label) for c in after.values()}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("ids") / "a.csv"


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Category,Subcategory", st.tuples(NAME, NAME).map(",".join)),
        ("Department,Aisle", st.tuples(NAME, NAME).map(",".join)),
        ("Category,Item", st.tuples(PATH.map(lambda names: names[0]), NAME).map(",".join)),
        ("Level 1,Level 2,Level 3", st.lists(NAME, min_size=1, max_size=3).map(",".join)),
        ("parent,child", st.tuples(NAME, NAME).map(",".join)),
        ("name,parent", st.tuples(NAME, NAME | st.just("")).map(",".join)),
        ("path,description", PATH.map(lambda names: " > ".join(names) + ",x")),
        ("path,description", PATH.map(lambda names: "/".join(names) + ",x")),
    ],
)
@given(data=st.data(), place=st.integers(0, 8))
def test_ids_that_are_names_or_paths(path, header, row, data, place):
    rows = data.draw(st.lists(row, min_size=1, max_size=8))
    assert_ids_stay(path, header, rows, data.draw(row), place)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,parent_id,name", "{0},{1},Thing {0}"),
        ("id,code,name,parent_code", "9{0},{0},Thing {0},{1}"),
        ("id,name,children", "{0},Thing {0},{1}"),
    ],
)
@given(links=st.lists(st.integers(0, 8), min_size=2, max_size=8), place=st.integers(0, 8))
def test_ids_in_a_column(path, header, row, links, place):
    """A row links only to an earlier one, so the last can be left out."""
    *rows, new = (row.format(n, link % n or "") for n, link in enumerate(links, 1))
    assert_ids_stay(path, header, rows, new, place)


def test_levels_that_look_like_pairs_get_a_warning(write):
    text = "Category,Subcategory\nFood,Drinks\nDrinks,Tea\nFood,Fruit\nFruit,Pears\n"
    with pytest.warns(UserWarning, match=r"two levels.*columns=\('Subcategory', 'Category'\)"):
        assert "Drinks > Tea" in lf.Taxonomy.load(write(text, "a.csv"))
    tree = lf.Taxonomy.load(write(text, "a.csv"), columns=("Subcategory", "Category"))
    assert tree.path("Tea") == ("Food", "Drinks", "Tea")


@pytest.mark.parametrize("start", ["Food > Tea\n", "Food\nFood/Tea\n", "path\nFood/Tea\n"])
@pytest.mark.parametrize("count", [0, 1, 4, 40])
def test_any_number_of_childless_roots(write, start, count):
    roots = [f"Root{'s' * n}" for n in range(count)]
    tree = lf.Taxonomy.load(write(start + "\n".join(roots)))
    assert list(tree) == ["Food", "Food > Tea", *roots]


@pytest.mark.parametrize(
    ("header", "rows", "new"),
    [
        ("Category,Item", ["Food,Tea", "Food,Fruit", "Tools,Saws"], "Food,Fat > 5%"),
        ("Category,Item,Notes", ["Food,Tea,", "Food,Fruit,"], "Food,Fat > 5%,price > cost"),
        ("path", ["Food", "Food/Tea", "Food/Nuts"], "Food/Fat > 5%"),
        ("Food", ["Food/Tea", "Food/Nuts"], "Food/Fat > 5%"),
    ],
)
def test_a_label_with_a_greater_than_sign_changes_no_id(path, header, rows, new):
    assert_ids_stay(path, header, rows, new, len(rows))
    assert lf.Taxonomy.load(path).path("Food > Fat > 5%") == ("Food", "Fat > 5%")


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("Category,Subcategories\nFood,Tea\nFood,Nuts; salted\n", "a.csv", "lists of children"),
        ("path,name\nA,Food\nA > B,Tea\nA > C > D,Pecan\n", "a.csv", "under their rows' paths"),
        ('{"Food": ["Drinks"], "Drinks": ["Tea"], "Tools": ["Saws"]}', "a.json", "kept apart"),
    ],
)
def test_a_reading_that_one_row_could_change_gets_a_warning(write, text, name, message):
    with pytest.warns(UserWarning, match=message):
        lf.Taxonomy.load(write(text, name))
