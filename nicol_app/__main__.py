import sys

from nicol_app.cli import main

sys.exit(main())
