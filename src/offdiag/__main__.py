"""The entry point. It takes charge of signals before anything slow is imported."""

import signal
import sys


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from offdiag.cli.process import run_as_process

    sys.exit(run_as_process(sys.argv[1:]))


if __name__ == "__main__":
    main()
