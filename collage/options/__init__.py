"""The options of a job, validated in one place for every front end. They import no numerical library."""

from collage.options.design import CollageOptions, Design, RetargetOptions
from collage.options.directions import Direction
from collage.options.machine import MachineKeywords, MachineOptions

__all__ = ["CollageOptions", "Design", "Direction", "MachineKeywords", "MachineOptions", "RetargetOptions"]
