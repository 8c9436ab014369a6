"""The command, as `vicinal` and `python -m vicinal`."""

import os
import sys

from . import _core


def main() -> int:
    if not hasattr(_core, "run_command"):
        sys.exit(
            "vicinal: this package was built without the command, which needs CLI11. Install "
            "that (libcli11-dev on Debian, or cli11 from conda-forge or Homebrew), and then this "
            "package again with pip's --force-reinstall --no-cache-dir."
        )
    return _core.run_command([b"vicinal", *map(os.fsencode, sys.argv[1:])])


if __name__ == "__main__":
    sys.exit(main())
