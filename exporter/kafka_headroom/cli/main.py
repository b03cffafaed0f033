"""The `kafka-headroom` program: finds the commands, and turns every way of ending into an exit code."""

import importlib
import io
import logging
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from kafka_headroom import __version__
from kafka_headroom.cli import commands
from kafka_headroom.errors import UserError, describe_unexpected
from kafka_headroom.text.printable import printable

PROGRAM = "kafka-headroom"


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name may not fit the terminal's encoding
    # No matrix is ever multiplied, and each idle BLAS thread costs memory and start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        build_app(sys.argv[1:])(prog_name=PROGRAM)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except UserError as error:
        _fail(str(error))
    except Exception as error:
        logging.getLogger(__name__).debug("unexpected error", exc_info=error)
        _fail(describe_unexpected(error))
    sys.exit(0)


def build_app(arguments: Sequence[str] = ()) -> typer.Typer:
    """With every command, unless `arguments` name one: the others would only slow its start."""
    app = typer.Typer(
        name=PROGRAM,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_program)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [name for name in names if name in arguments[:1]] or names:
        command = importlib.import_module(f"{commands.__name__}.{name}").command
        app.command(name, cls=_Command)(command)
    return app


class _Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """Typer puts a required argument in braces, which read as a choice."""
        return [piece.strip("{}") for piece in super().collect_usage_pieces(ctx)]

    def invoke(self, ctx: Any) -> None:
        """On a broken pipe Typer would exit 1, which here means findings."""
        try:
            try:
                super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python flushes it again on exit
            if isinstance(error, BrokenPipeError):
                raise typer.Exit(128 + signal.SIGPIPE) from None
            raise


def _show_version(asked: bool) -> None:
    if asked:
        print(PROGRAM, __version__)
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """How long until a Kafka consumer group loses unread records, what it has lost, and which topic settings will hurt.

    Start with `kafka-headroom status -b HOST:PORT`, or without a cluster `kafka-headroom demo`.
    """


def _fail(message: str) -> NoReturn:
    print("error:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    sys.exit(2)
