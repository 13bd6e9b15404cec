"""`python -m gpc`."""

import sys

from gpc.cli.main import main

sys.exit(main())
