"""The `mexlab` command."""

import os
import sys

from . import _native


def main() -> int:
    if sys.argv[1:2] == ["plot"]:
        from .plot._command import main as plot

        return plot(sys.argv[2:])
    os.environ.setdefault("MEXLAB_PYTHON", sys.executable)
    return _native.main(["mexlab", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
