"""The `lassotrack` command."""

import atexit
import gc
import importlib
from collections.abc import Sequence
from contextlib import suppress

import click

from lassotrack import __version__

# Each is a function of that name in the module of that name, imported when it is asked for.
_COMMANDS = ("demo", "evaluate", "track", "trax")

BAD_INPUT = 2
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(
            importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name
        )
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as interrupt:  # click would print an empty line for it
            raise click.Abort from interrupt


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="lassotrack")
def cli() -> None:
    """Draw a box around anything in a video, and follow it."""


def main(args: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status. A failure is one line on standard error."""
    atexit.register(gc.freeze)  # the last collections would take a fifth of a short run
    try:
        status = cli.main(args, prog_name="lassotrack", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return BAD_INPUT
    except click.ClickException as error:
        return _fail(error.format_message(), error, BAD_INPUT)
    except click.Abort as error:
        return _fail("interrupted", error.__cause__ or error, INTERRUPTED)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        return _fail(cause, error, BAD_INPUT)
    except ValueError as error:
        return _fail(str(error), error, BAD_INPUT)
    except MemoryError as error:
        return _fail(str(error) or "out of memory", error, BAD_INPUT)
    return status if isinstance(status, int) else 0


def _fail(cause: str, error: BaseException, status: int) -> int:
    """Print the cause with the exception's notes, which say what was kept."""
    message = "; ".join([cause, *getattr(error, "__notes__", ())])
    with suppress(OSError):  # after a hangup there is no terminal
        click.echo("lassotrack: " + " ".join(map(str.strip, message.splitlines())), err=True)
    return status
