"""Writes docs/reference from the installed package and the public headers."""

import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import vicinal
from vicinal import _base, _core, _docstrings, _recognisers, _regressors

ROOT = Path(__file__).resolve().parent.parent
ORIGIN = "`make reference` writes this page from the code."
HEADERS = "model dataset read matrix context error option lclrd inspect regress limits"


def as_markdown(docstring: str) -> str:
    """Of NumPy's style: a section's entries become a list."""
    text = re.sub(r"^(\w+)\n-+$", r"**\1**\n", docstring.replace("``", "`"), flags=re.M)

    def entry(found: re.Match[str]) -> str:
        name, _, kind = found[1].partition(" : ")
        return f"- `{name}`{f' ({kind})' if kind else ''}: {' '.join(found[2].split())}\n"

    return re.sub(r"^(\S.*)\n((?: {4}.*\n)+)", entry, text + "\n", flags=re.M).strip()


def described(name: str, function: Any) -> str:
    parameters = inspect.signature(function).parameters.values()
    plain = [one.replace(annotation=one.empty) for one in parameters if one.name != "self"]
    return (
        f"### `{name}{inspect.Signature(plain)}`\n\n{as_markdown(inspect.getdoc(function) or '')}"
    )


def members(owner: type) -> Iterator[str]:
    """Without those that scikit-learn adds to every class, such as `set_fit_request`."""
    for name in vars(owner):
        member = getattr(owner, name, None)
        is_ours = inspect.isfunction(member) and member.__module__.startswith("vicinal")
        if is_ours and not name.startswith("_"):
            yield described(name, member)


def python_page() -> Iterator[str]:
    yield f"# Python reference\n\n{ORIGIN}\n\n## Estimators"
    rows = ["| Class | Its options | What it is | Its own attributes |\n|---|---|---|---|"]
    for method, kind in sorted(_base.ESTIMATORS.items()):
        summary = (kind.__doc__ or "").splitlines()[0]
        own = ", ".join(f"`{name}`" for name in re.findall(r"(\w+_) :", kind._attributes_doc))
        rows.append(
            f"| `{kind.__name__}` | [`{method}`](options.md#{method}) | {summary} | {own} |"
        )
    yield "\n".join(rows)
    yield f"Each also takes these:\n\n{as_markdown(_docstrings.PARAMETERS)}"
    yield f"Once fitted, each has these:\n\n{as_markdown(_docstrings.ATTRIBUTES)}"
    for title, owner in {
        "Every estimator": _base.Estimator,
        "Those that need labels": _base.Supervised,
        "`LCLRDClassifier` and `LLCClassifier`": _recognisers.Recogniser,
        "`LCLRDClassifier` alone": vicinal.LCLRDClassifier,
        "`Inspector`": vicinal.Inspector,
        "`Regressor` and `PLSRegressor`": _regressors.Quantifier,
        "`Regressor` alone": vicinal.Regressor,
    }.items():
        yield f"## {title}"
        yield from members(owner)
    yield "## Functions"
    yield from (described(name, getattr(vicinal, name)) for name in ("load", "read", "suggest"))


def option_table(options: list[_core.Option]) -> str:
    rows = ["| Option | Values | Default | Meaning |\n|---|---|---|---|"]
    for option in options:
        default = "auto" if option.default is None else str(option.default).lower()
        rows.append(f"| `{option.key}` | {option.rule} | {default} | {option.help} |")
    return "\n".join(rows)


def options_page() -> Iterator[str]:
    yield (
        f"# Options\n\n{ORIGIN} An option has one name in `--set`, in Python and in its\n"
        "method's C++ struct, such as `SlsdaOptions`. `auto` follows from the shape of the data."
    )
    methods = _docstrings.OPTIONS
    common = set.intersection(*({option.key for option in own} for own in methods.values()))
    yield "## Every method"
    yield option_table([option for option in methods["lclrd"] if option.key in common])
    for name, own in sorted(methods.items()):
        yield f"## {name}"
        yield option_table([option for option in own if option.key not in common])


def declarations(header: str) -> str:
    text = (ROOT / "include" / "vicinal" / f"{header}.hpp").read_text()
    for hidden in (
        r"^(#|namespace|} // namespace).*\n",
        r"^(private|protected):\n(.*\n)*?(?=};)",
        r"VICINAL_EXPORT\s|\[\[nodiscard\]\] ",
    ):
        text = re.sub(hidden, "", text, flags=re.M)
    return re.sub(r"\n\n(?=\n|};)", "\n", text).strip()


def cpp_page() -> Iterator[str]:
    yield (
        f"# C++ reference\n\n{ORIGIN} Include `<vicinal/vicinal.hpp>`. All is in\n"
        "the namespace `vicinal`, and the limits in `vicinal::limits`. The other methods' structs\n"
        "follow `LclrdOptions`, with [their own options](options.md)."
    )
    for header in HEADERS.split():
        yield f"## {header}.hpp\n\n```c++\n{declarations(header)}\n```"


if __name__ == "__main__":
    for page, parts in {"python": python_page, "options": options_page, "cpp": cpp_page}.items():
        Path(sys.argv[1], f"{page}.md").write_text("\n\n".join(parts()) + "\n")
