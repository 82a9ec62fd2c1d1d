"""Choose between the window, a command and the counting process."""

import gc
import io
import os
import signal
import sys


def main() -> int:
    # Start-up makes many objects and next to no garbage.
    gc.set_threshold(100_000)
    argv = sys.argv[1:]
    if argv == ["--count-worker"]:
        from inspector.tokens.worker import serve

        return serve()

    from inspector.cli.main import guarded, report_bug, run_command, split_command

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.platform == "win32":
        # Otherwise a bare name, such as an editor's, could start a program of the project's.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
        # A pipe's default is a legacy code page, which lacks most letters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    command, rest = split_command(argv)
    if command:
        # Unwind as on Ctrl+C, so that drafts are removed and child processes are stopped.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        status = guarded(lambda: run_command(command, rest) if command else _open_window(rest))
    except Exception as error:
        status = report_bug(error)
    gc.freeze()  # The process is ending, so a last collection would gain nothing.
    return status


def _open_window(argv: list[str]) -> int:
    from inspector.cli import options
    from inspector.cli.main import window_arguments
    from inspector.gui.launch_options import LaunchOptions

    args = window_arguments(argv)
    path, env = options.target(args)
    launch = LaunchOptions(
        path=path if args.source or args.demo else None,
        env=env,
        options=options.options(args, path),
        turn=args.turn,
        count_method=args.count,
        view=args.view,
        theme=args.theme,
        screenshot=args.screenshot,
    )

    from inspector.gui.launch import run

    return run(launch)


if __name__ == "__main__":
    sys.exit(main())
