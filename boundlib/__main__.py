import sys

from boundlib.command import main

sys.exit(main())
