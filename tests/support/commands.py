"""Where the installed commands are, for tests that need a real process."""

import sys
from pathlib import Path

LINKPROOF = str(Path(sys.executable).with_name("linkproof"))
BACKLINK_CHECK = str(Path(sys.executable).with_name("backlink-check"))
