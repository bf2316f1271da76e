"""Formats of graphs that no reader here understands, but whose lines would pass for edges."""

import re

from fimine.errors import OptionsNeeded

LEADING_COMMENTS = rb"(?:\s|[#%][^\r\n]*+)*+"
# A vertex after `#`, then a line for each neighbour, perhaps with a weight, and so on.
LGL = rb"(?:# \S++\r?\n(?:[^\s#]\S*+(?: [\d.e+-]++)?\r?\n)++){2}"

_SIGNATURES = {
    "XML or HTML, such as GEXF": rb"<(\?xml|!DOCTYPE|gexf|html|table)",
    "JSON or Python": rb"[\[({]",
    "Graphviz's DOT": rb"(?s)(/\*.*?\*/|//[^\n]*|\s|strict)*+(di)?graph\b[^{\n]*\s*\{(?![}'])",
    "LEDA": rb"LEDA\.GRAPH",
    "graph6 or sparse6": rb">>(graph|sparse)6<<",
    "UCINET's DL": rb"(?i)dl[\s,]+n[rm]?\s*=",
    "GDF": rb"nodedef>",
    "TGF": rb"(\d+ [^\s\d][^\n]*\n)++#\s*\d",
    "a table in Markdown": rb"\|[^\n]*\n\|(?: *:?-++:? *\|){2}",
    "LaTeX": rb"\\begin\{",
    "Harwell-Boeing": rb"[^\n]{72,81}\n[ \d]+\r?\n[RCPI][SUHZR][AE] ",
    "a drawing by networkx": "(╙|╟)──".encode(),
}


def refuse_other_formats(start: bytes, file_name: str) -> None:
    """Raise `OptionsNeeded` if a file begins as those of such a format do."""
    text = re.sub(LEADING_COMMENTS, b"", start, count=1)
    names = [name for name, signature in _SIGNATURES.items() if re.match(signature, text)]
    if re.match(LGL, start) or file_name.lower().endswith(".lgl"):
        names.append("LGL")
    if names:
        raise OptionsNeeded(
            f"this looks like {names[0]}, which cannot be read as a graph; save the graph as a "
            "list of edges, or as GraphML, GML or Pajek",
            {"it is a list of edges after all": {"input_format": "edges"}},
        )
