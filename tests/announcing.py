"""Run the command, and print a line when it first calls a function: ``-m tests.announcing MODULE FUNCTION ARGS``."""

import importlib
import signal
import sys

from collage.apps.cli import main

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # the tests may be a background job, which ignores it
    module, name = importlib.import_module(sys.argv.pop(1)), sys.argv.pop(1)
    function = getattr(module, name)

    def announced(*arguments, **options):
        print("REACHED", flush=True)
        return function(*arguments, **options)

    setattr(module, name, announced)
    main()
