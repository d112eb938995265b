"""NumPy type aliases, for modules that must import neither torch nor fairseq."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type TokenIds = NDArray[np.int64]
