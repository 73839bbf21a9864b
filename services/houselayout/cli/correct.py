"""`houselayout correct`"""

import json
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, get_args

import click

from houselayout.cli.results import first_fault, read_layout, result_argument, write_results

if TYPE_CHECKING:
    from houselayout_shared.contracts.corrections import Correction

TEXT_FIELDS = ("name", "title")


class _WithOperations(click.Command):
    def format_epilog(self, _context: click.Context, formatter: click.HelpFormatter) -> None:
        from houselayout_shared.contracts.corrections import Correction

        rows = []
        for kind in get_args(get_args(Correction)[0]):
            (_, op), *fields = kind.model_fields.items()
            usage = " ".join(f"{name}=" if field.is_required() else f"[{name}=]" for name, field in fields)
            rows.append((op.default, f"{usage}  {kind.__doc__}"))
        with formatter.section("Operations"):
            formatter.write_dl(rows)


@click.command(cls=_WithOperations)
@result_argument
@click.argument("words", metavar="[OPERATION FIELD=VALUE...]...", nargs=-1)
@click.option("--file", type=click.File(encoding="utf-8-sig"), help="Corrections as JSON, as the API takes them.")
@click.option("-o", "--out", type=click.Path(file_okay=False, path_type=Path), help="Default: beside the layout.")
def correct(result: Path, words: tuple[str, ...], file: IO[str] | None, out: Path | None) -> None:
    """Correct a layout and write its files again. The layout before it is kept in revisions/.

    \b
    houselayout correct out rename_room room=R2 name="Guest room" set_length shown=5.80 true=5.87
    houselayout correct out add_door wall=WL7 at=3.2,0.5 swing.hinge=start swing.into=R2
    """
    from houselayout.cli.display import print_summary
    from houselayout.corrections.applying import apply

    if bool(words) == bool(file):
        raise click.UsageError("Give either operations or --file.")
    graph, out = apply(read_layout(result), _corrections(words, file)), out or result.parent
    write_results(graph, result, out)
    print_summary(graph, out)


def _corrections(words: tuple[str, ...], file: IO[str] | None) -> list["Correction"]:
    from pydantic import ValidationError

    from houselayout_shared.contracts.corrections import Corrections

    try:
        given = json.load(file) if file else _operations(words)
        return Corrections.model_validate({"corrections": given} if isinstance(given, list) else given).corrections
    except ValidationError as error:
        raise click.UsageError(first_fault(error)) from error
    except ValueError as error:
        raise click.UsageError(f"The file is not JSON in UTF-8: {error}") from error


def _operations(words: tuple[str, ...]) -> list[dict[str, Any]]:
    """An empty value is null, `x,y` is a point, and `swing.hinge` is a field of `swing`."""
    operations: list[dict[str, Any]] = []
    for word in words:
        key, equals, text = word.partition("=")
        if not equals or not operations:
            operations.append({"op": word.replace("-", "_")})
            continue
        outer, _, inner = key.partition(".")
        value = text.split(",") if "," in text and key not in TEXT_FIELDS else text or None
        earlier = operations[-1].get(outer)
        operations[-1][outer] = {**(earlier if isinstance(earlier, dict) else {}), inner: value} if inner else value
    return operations
