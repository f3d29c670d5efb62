"""After a product, BLAS's idle threads spin on the cores that the next network needs."""

import scipy.linalg  # noqa: F401  (The controller knows only the libraries that are loaded.)
from threadpoolctl import ThreadpoolController

with_one_blas_thread = ThreadpoolController().wrap(limits=1, user_api="blas")
