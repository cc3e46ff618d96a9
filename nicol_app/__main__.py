import sys

from nicol_app.cli.main import main

sys.exit(main())
