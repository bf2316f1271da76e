import hashlib

import pytest

from fimibench import datasets
from fimibench.analysis.paper import paper_datasets
from fimibench.datasets.shape import shape_difference
from fimine import InputError
from fimine.kinds import KINDS

ENTRIES = list(datasets.catalog().values())


def test_each_dataset_of_the_paper_has_a_category():
    assert len(paper_datasets()) == 13
    assert {entry.name for entry in ENTRIES if entry.category} == {e.name for e in paper_datasets()}


def test_the_shape_of_each_entry_has_the_figures_of_its_kind():
    for entry in ENTRIES:
        assert set(entry.shape) <= set(KINDS[entry.kind].data.figures), entry.name


def test_known_counts_add_up():
    known = [count for entry in ENTRIES for count in entry.known_counts()]
    assert len(known) > 80
    assert all(sum(count.by_length.values()) == count.count for count in known if count.by_length)


def test_known_counts_are_found_by_task_and_support():
    chess = datasets.get_entry("chess")
    assert chess.known("closed", 2877).count == 498
    assert chess.known("maximal", 2877).by_length == {3: 2, 4: 8, 5: 6, 6: 14, 7: 4}
    assert chess.known("closed", 2876) is None
    assert datasets.get_entry("karate").known("maximal").count == 36


def test_every_file_of_the_fimi_repository_has_a_mirror_on_another_host():
    hosted = [entry for entry in ENTRIES if "//fimi." in (entry.url or "")]
    assert len(hosted) == 11
    for entry in hosted:
        (mirror,) = entry.mirrors
        assert "//fimi." not in mirror
        assert mirror.rpartition("/")[2] == entry.url.rpartition("/")[2]


@pytest.mark.parametrize("name", ["marvel", "youtube"])
def test_the_bipartite_graphs_have_their_known_counts(name, real_file):
    entry = datasets.get_entry(name)
    assert KINDS[entry.kind].find(real_file(entry.file)).count() == entry.known("maximal").count


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(InputError, match="did you mean 'mushroom'"):
        datasets.get_entry("mushrooms")


def test_generated_entries_are_labelled_as_generated():
    generated = [entry for entry in ENTRIES if entry.generated]
    assert len(generated) == 2
    for entry in generated:
        assert (
            entry.label
            == datasets.make_generator(entry.name, {}).label()
            == f"{entry.name} (generated)"
        )


@pytest.mark.parametrize("entry", [e for e in ENTRIES if e.known_counts()], ids=lambda e: e.name)
def test_real_files_have_the_catalogs_hash_and_shape(entry, real_file):
    path = real_file(entry.file)
    assert hashlib.sha256(path.read_bytes()).hexdigest() == entry.sha256
    assert shape_difference(path, entry) is None
