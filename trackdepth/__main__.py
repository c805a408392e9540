"""`python -m trackdepth`, for when the scripts folder is not on the PATH."""

import sys

from trackdepth.cli.app import main

sys.exit(main())
