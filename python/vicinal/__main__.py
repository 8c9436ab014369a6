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
    # With -m, Python would import from the folder of the user's data.
    again = "import sys; sys.path[:] = filter(None, sys.path); import vicinal.__main__ as command"
    launcher = sys.executable, "-c", f"{again}; sys.exit(command.main())"
    words = "vicinal", *sys.argv[1:]
    return _core.run_command([*map(os.fsencode, words)], [*map(os.fsencode, launcher)])


if __name__ == "__main__":
    sys.exit(main())
