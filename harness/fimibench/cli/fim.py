"""FIMI's three programs: `fim_all`, `fim_closed` and `fim_maximal FILE MINSUP [OUT]`.

They follow the competition's rules, which differ from the rest of the project: the empty set
is an itemset, a blank line is a row, there is one thread, and nothing but errors goes to
standard error.
"""

import logging
import sys

import fimine
from fimibench.cli.exit_status import BAD_INPUT, INTERRUPTED
from fimibench.cli.signals import discard_stdout, treat_termination_as_interrupt
from fimibench.cli.startup import prepare_to_mine
from fimine.files import open_output


def fim_all() -> int:
    return _main("all")


def fim_closed() -> int:
    return _main("closed")


def fim_maximal() -> int:
    return _main("maximal")


def _main(task: str) -> int:
    arguments = sys.argv[1:]
    if len(arguments) not in (2, 3) or not arguments[1].isdecimal():
        print(f"usage: fim_{task} FILE MINSUP [OUT]    MINSUP is a count of rows", file=sys.stderr)
        return BAD_INPUT
    prepare_to_mine()
    logging.getLogger("fimine").disabled = True
    sys.set_int_max_str_digits(0)  # A count can have more digits than Python prints by default.
    try:
        counts = _mine(task, *arguments)
        by_length = [counts.get(length, 0) for length in range(max(counts, default=-1) + 1)]
        print("\n".join(map(str, [sum(by_length), *by_length])), flush=True)
    except BrokenPipeError:
        discard_stdout()
    except (fimine.InputError, OSError, MemoryError) as error:
        discard_stdout()
        print(f"fim_{task}: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def _mine(task: str, file: str, min_support: str, output: str | None = None) -> dict[int, int]:
    """Write the itemsets if there is an `output`, and count them by length."""
    from fimine.readers.text.fimi import read_fimi
    from fimine.readers.transaction_files import has_separators

    data = read_fimi(file, keep_blank_lines=True)
    if has_separators(data):
        raise fimine.InputError(
            f"{file}: items must be separated by spaces or tabs; use `fimibench mine` for CSV files"
        )
    found = fimine.find_itemsets(data, min_support, task, threads=1, progress=False)
    # The empty set is not closed if an item is in every row, nor maximal if one is frequent.
    disqualifying_support = {"closed": data.n_rows, "maximal": int(min_support)}.get(task)
    has_empty_set = data.n_rows >= int(min_support) and not (
        disqualifying_support and (data.supports >= disqualifying_support).any()
    )
    if output is None:
        counts = found.count_by_length()
    else:
        treat_termination_as_interrupt()
        with open_output(output) as stream:
            stream.write(f"({data.n_rows})\n".encode() * has_empty_set)
            counts = found.write_and_count(stream)
    return counts | {0: 1} if has_empty_set else counts
