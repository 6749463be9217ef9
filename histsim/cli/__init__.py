"""The ``histsim`` command. Each subcommand imports the library only when it runs."""

import io
import signal
import sys
from typing import Any

import click

from histsim import settings, signals
from histsim.cli.compare import compare
from histsim.cli.reproduce import reproduce
from histsim.cli.rules import predict, rules


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # Unbuffered, Python lets a write to a full disk fall short without an error.
        if isinstance(raw := getattr(sys.stdout, "buffer", None), io.FileIO):
            buffered = io.BufferedWriter(io.FileIO(raw.fileno(), "w", closefd=False))
            sys.stdout = io.TextIOWrapper(
                buffered, sys.stdout.encoding, sys.stdout.errors, line_buffering=True
            )
        # On Windows click would take a * in any argument for a pattern of file names.
        return super().main(*args, windows_expand_args=False, **options)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """Refuse an option that is given twice; click would silently keep the last."""
        name, command, rest = super().resolve_command(ctx, args)
        given = [word.partition("=")[0] for word in rest]
        for option in command.params if command else []:
            single = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if single and given.count(option.opts[0]) > 1:
                raise click.ClickException(f"{option.opts[0]} is given twice, but takes one value.")
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        """Report bad input as one message on standard error, not as a traceback."""
        try:
            # Python would look at Ctrl-C only after a compiled kernel or a thread had finished.
            # The system ends the process at once; work that must clean up handles it itself.
            with signals.handled_by(signal.SIG_DFL), settings.spelt(settings.as_option):
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader, such as `head`, has had enough
        except (ValueError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException(f"Not enough memory. {error}") from error


@click.group(cls=_Commands, commands=[reproduce, compare, rules, predict])
@click.version_option(package_name="histsim")
def main() -> None:
    """Reproduce two papers, compare directions or clock times, and learn readable rules."""
