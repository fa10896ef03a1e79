from .measure.damage import Damage as Damage
from .methods.registry import names as names
from .retargeting import RetargetedImage as RetargetedImage
from .retargeting import retarget as retarget
