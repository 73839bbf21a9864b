"""`houselayout route`"""

from pathlib import Path

import click

from houselayout.cli.results import read_layout, result_argument


@click.command()
@result_argument
@click.argument("start", metavar="FROM", required=False)
@click.argument("goal", metavar="TO", required=False)
@click.option(
    "--ask", metavar="QUESTION", help="Put a free question to the chat model at HOUSELAYOUT_CHAT_URL instead."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the waypoints.")
def route(result: Path, start: str | None, goal: str | None, ask: str | None, as_json: bool) -> None:
    """Give directions between two rooms, each named by its id, name or type."""
    graph = read_layout(result)
    if ask and not start:
        from houselayout.navigation.chat import ChatModel
        from houselayout.navigation.questions import answer

        reply = answer(graph, ask, ChatModel.from_environment())
        click.echo(reply.model_dump_json() if as_json else reply.answer)
    elif start and goal and not ask:
        from houselayout.model.units import length_text
        from houselayout.navigation.routing import find_route

        way = find_route(graph, start, goal)
        lines = [f"{number}. {step}" for number, step in enumerate(way.steps, start=1)]
        lines.append(f"{length_text(way.length, units=graph.plan_units)} in all")
        click.echo(way.model_dump_json() if as_json else "\n".join(lines))
    else:
        raise click.UsageError("Give either FROM and TO, or --ask.")
