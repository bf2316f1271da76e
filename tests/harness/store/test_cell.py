from fimibench.store import read_run
from fimibench.store.cell import Cell
from made_runs import rows, write_run


def test_a_stored_row_is_in_the_cell_that_was_planned_from_its_dataset(tmp_path):
    run = read_run(write_run(tmp_path / "run", rows("a", 1, params={"seed": 2, "rows": 50})))
    machine = str(run.manifest.machine)
    planned = Cell.from_dataset(run.manifest.datasets[0], "all", 10, 1, "discard", machine)
    assert Cell.from_row(run.rows[0], run) == planned
    assert (planned.kind, planned.n_rows) == ("itemsets", 50)


def test_a_cells_text_has_only_the_settings_that_apply():
    itemsets = Cell("quest", (("rows", 50),), "itemsets", "closed", 7, 2, "count", "Some CPU")
    assert str(itemsets) == "quest rows=50, closed, support 7, 2 threads"
    assert str(Cell("web", (), "bicliques", "maximal", None, 1, "discard")) == "web, maximal"
