"""`python -m ldnmt_fairseq` is the `ldnmt` command."""

import sys

from ldnmt_fairseq.cli.main import main

sys.exit(main())
