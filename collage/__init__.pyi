from .api import make as make
from .api import retarget as retarget
from .api import score as score
from .errors import CollageError as CollageError
from .results import Cell as Cell
from .results import Collage as Collage
from .results import Retargeted as Retargeted
from .results import Scores as Scores
